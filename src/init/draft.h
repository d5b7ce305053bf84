/* The job file that a probe is working out. */
#pragma once

#include "base/buffer.h"
#include "base/value.h"

/* The table's settings; NULL is left out. */
struct draft {
    const char *table, *url, *format, *records, *key;
    const struct value *headers, *auth, *fields, *columns, *paginate;
};

/* Adds it as a job file. One that is for the probe itself is valid before the key is known, and
 * gives up soon on a server that answers a guess with errors. */
void draft_write(const struct draft *draft, bool for_probe, struct buffer *out);

/* Adds a string to an object, unless it is NULL. */
void draft_put(struct arena *arena, struct value *object, const char *name, const char *string);
