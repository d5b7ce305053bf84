/* Spots a reply that plainly shows more pages, so that a job which would stop there can say so. */
#pragma once

#include "decode/document.h"

/* The selector of what shows it: a next link or cursor, a has-more flag, or a count above the
 * number of records. NULL if nothing does. */
const char *signs_of_more(struct document *document, const struct table *table, int64_t records,
                          struct arena *arena);
