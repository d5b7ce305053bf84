/* Puts rows into the staging table. Private to the store. */
#pragma once

#include "store/destination.h"
#include "store/stage/writer.h"

/* Statements for the columns that staging has now. */
struct upsert;

/* One that repairs takes a row for unchanged only if the table really holds its values. NULL on
 * failure. */
MUST_USE struct upsert *upsert_new(sqlite3 *db, struct destination *destination, bool repairs,
                                   struct error *err);
void upsert_free(struct upsert *upsert);
DEFINE_AUTO(struct upsert, upsert_free)

bool upsert_repairs(const struct upsert *upsert);

/* Sets what the rows that follow have in common. Borrows page until they are put. */
void upsert_set_page(struct upsert *upsert, const struct page *page);

/* Stages a row of that page if its key is new to staging. A kept row needs one in the table. */
MUST_USE bool upsert_row(struct upsert *upsert, const struct row *row, bool *is_new,
                         struct error *err);

/* For a row whose key was not: says whether it and the staged one are two different records, and
 * with replace puts it in the other's place. */
MUST_USE bool upsert_again(struct upsert *upsert, const struct row *row, bool replace,
                           bool *differs, struct error *err);

/* What the latest call has made of its row, or would have. */
enum staged_as { STAGED_AS_CHANGE, STAGED_AS_UNCHANGED, STAGED_AS_DELETION };
enum staged_as upsert_last_staged(const struct upsert *upsert);

/* The quick way for a table's first load: stages many of the page's rows from first to end, as long
 * as each has a new key, and sets *staged to their number. That is 0 where it does not apply. */
MUST_USE bool upsert_new_rows(struct upsert *upsert, const struct row *first, const struct row *end,
                              size_t *staged, struct error *err);
