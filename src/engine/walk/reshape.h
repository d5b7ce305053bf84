/* "drop" and "flatten", which decide what fields a row gets. Selectors are not affected by a drop:
 * they see the record as it was sent. */
#pragma once

#include "decode/document.h"
#include "store/stage/page.h"

/* The record with the columns that "flatten" makes among its fields, so that selectors can name
 * them. It is record itself if the table flattens nothing. */
const struct record *reshape_for_selectors(const struct table *table, const struct record *record,
                                           struct arena *arena);

/* Sets the fields and the whole of row, from the record as it was sent. */
void reshape_row(const struct table *table, const struct store_round *round,
                 const struct record *record, struct page_record *row, struct arena *arena);

/* What is put aside of a bad record: all but what "drop" names, so with its lists. */
const struct value *reshape_rejected(const struct table *table, const struct record *record,
                                     struct arena *arena);
