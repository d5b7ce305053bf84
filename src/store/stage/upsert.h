/* Puts rows into the staging table, each in place of any with its key. Private to the store. */
#pragma once

#include "store/private.h"

/* Statements for the columns that staging has now. */
struct upsert;

/* NULL on failure. */
MUST_USE struct upsert *upsert_new(sqlite3 *db, struct collection *collection, struct error *err);
void upsert_free(struct upsert *upsert);
DEFINE_AUTO(struct upsert, upsert_free)

/* Sets what the rows that follow have in common. Borrows page until they are put. */
void upsert_set_page(struct upsert *upsert, const struct page *page);

/* For a row of that page that is present or deleted. *is_new says that its key was not staged. */
MUST_USE bool upsert_row(struct upsert *upsert, const struct row *row, bool *is_new,
                         struct error *err);
