/* The arithmetic of incremental.field. No I/O. */
#pragma once

#include "job/job.h"

/* A value of the field: a time, or for the unit "number" a number. All zero is none. */
struct watermark {
    bool set;
    int64_t instant;
    char number[64];
};

/* Reads a record's value or a saved one; absent, null, "" and NA give none. Fails with
 * PAWL_BAD_DATA, without showing the value. */
MUST_USE bool watermark_read(const struct incremental *incremental, const struct value *value,
                             struct watermark *watermark, struct error *err);

/* The same for a bookmark, which is JSON or NULL. */
MUST_USE bool watermark_read_saved(const struct incremental *incremental, const char *saved,
                                   struct watermark *watermark, struct error *err);

/* None comes before all others. */
int watermark_compare(const struct incremental *incremental, const struct watermark *a,
                      const struct watermark *b);

/* Holds a time to the instant, so that what changed while a round ran is not passed over. */
void watermark_cap(const struct incremental *incremental, struct watermark *watermark,
                   int64_t instant);

/* In the field's unit, with a time rounded down to it. NULL for none. */
const struct value *watermark_value(const struct incremental *incremental,
                                    const struct watermark *watermark, struct arena *arena);

/* Binds {{since}} to the saved watermark less the overlap, or with none to "start", and gives that
 * as *since. Does nothing unless the table has incremental.field. */
MUST_USE bool watermark_bind(const struct incremental *incremental, const char *saved,
                             struct arena *arena, struct bindings *bindings,
                             struct watermark *since, struct error *err);
