/* The tables that are under way, and how far each has got, in words. */
#pragma once

#include "base/buffer.h"

#include <pawl/pawl.h>

struct table_progress {
    struct table_progress *next;
    char *name;
    struct pawl_counts counts;

    /* How far it was when this run took it up. The time left is estimated from there. */
    double first_done, first_seconds;
};

/* All zero has no table. */
struct progress {
    struct table_progress *first; /* in the order that they began */
};

void progress_update(struct progress *progress, const char *table,
                     const struct pawl_counts *counts);
void progress_remove(struct progress *progress, const char *table);

/* Adds how far one has got, without its name. */
void progress_describe(const struct table_progress *table, struct buffer *out);

/* Adds one line for them all. */
void progress_summarize(const struct progress *progress, struct buffer *out);

/* Adds a line for each, as far as they fit, with no newline after the last. */
void progress_draw(const struct progress *progress, size_t width, size_t height,
                   struct buffer *out);
