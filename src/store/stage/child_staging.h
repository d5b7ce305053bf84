/* Stages the rows of a table's descendants, so that they are always those of the version of their
 * record that is staged. A list is staged whole or not at all. Private to the store. */
#pragma once

#include "store/private.h"

/* As staging_load does for the table itself. */
MUST_USE bool child_staging_load(struct store_round *round, struct error *err);
void child_staging_done(struct child_table *child);

/* Sets the kinds of the key columns that child inherits. They take the types of the parent's, or a
 * join could take "007" for 7. */
void child_staging_inherit_kinds(const struct store_round *round, const struct child_table *child,
                                 uint8_t *kinds);

/* Before a page's rows, once the table's own columns are noted. */
MUST_USE bool child_staging_begin_page(const struct page *page, struct error *err);

/* For a row of that page that has taken the place of a staged one: removes the other's children. A
 * patch leaves those of a list that it lacks. */
MUST_USE bool child_staging_replace(const struct page *page, const struct row *row,
                                    struct error *err);

/* Adds the children of a row of that page. Call it in the order of the rows. */
MUST_USE bool child_staging_add(const struct page *page, const struct row *row, struct error *err);

/* Rows that were added wait to be staged many at a time, until this or child_staging_replace. */
MUST_USE bool child_staging_flush(const struct page *page, struct error *err);

/* Before _pawl_seen forgets a walk: removes the children of its rows that have left staging. */
MUST_USE bool child_staging_withdraw(struct store_round *round, int64_t walk, struct error *err);

/* Drops the staging of every table that this one has filled, in the job still or not. */
MUST_USE bool child_staging_drop(sqlite3 *db, const char *table, struct error *err);
