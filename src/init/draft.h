/* The job file that pawl init is working out. */
#pragma once

#include "base/buffer.h"
#include "base/value.h"

/* The table's settings; NULL is left out. */
struct draft {
    const char *table, *url, *format, *encoding, *records, *key;
    const struct value *headers, *auth, *fields, *columns, *paginate;
};

/* Adds it to out as a job file. With for_probe, that job is valid before the key is known, and
 * makes few retries, since a server may answer a wrong guess with errors. */
void draft_write(const struct draft *draft, bool for_probe, struct buffer *out);

/* Adds a string to an object, unless it is NULL. */
void draft_put(struct arena *arena, struct value *object, const char *name, const char *string);
