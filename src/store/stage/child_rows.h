/* The rows that a page has for its table's descendants. Private to the store. */
#pragma once

#include "store/stage/writer.h"

/* For one descendant. */
struct child_rows {
    struct page page;     /* holds the rows */
    struct buffer owners; /* a size_t for each: the row of the page that it came in */
};

static inline size_t child_rows_owner(const struct child_rows *rows, size_t index)
{
    return ((const size_t *)rows->owners.data)[index];
}

/* Those of the descendant with that number, which are empty at first. */
struct child_rows *child_rows_of(struct page *page, size_t number);

void child_rows_clear(struct page *page);
void child_rows_free(struct page *page);

/* The bytes in use, and those that are allocated. */
size_t child_rows_size(const struct page *page);
size_t child_rows_capacity(const struct page *page);

/* Where a table goes by content, a row's key is known only after its children, which are part of
 * that content. This gives them the key of the page's last row. */
void child_rows_take_content_key(struct page *page, const struct store_round *round);
