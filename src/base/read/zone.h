/* Time zones from the system's data. The C library can use that only through TZ, which belongs to
 * the whole process, so the files (RFC 8536) are read here. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct zone;

/* name is one such as Europe/Berlin, or an offset such as +05:30. The zone lives in arena. NULL on
 * failure: PAWL_BAD_CONFIG. */
MUST_USE const struct zone *zone_load(struct arena *arena, const char *name, struct error *err);

int zone_seconds_east(const struct zone *zone, int64_t instant);

/* The instant at which the zone's clocks show local. Where they show it twice or skip it, the
 * offset from before the change counts. */
int64_t zone_instant(const struct zone *zone, int64_t local);
