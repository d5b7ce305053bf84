/* Decides which of the table's rows a promotion deletes. Private to the store. */
#pragma once

#include "store/private.h"

/* What a promotion knows of its round. */
struct finished_round {
    int64_t rows, staged, walks, skipped_walks;
    bool edited, marked;
    bool only_changed;      /* it walked just some of its parent's rows */
    struct buffer same_key; /* SQL: row t of the table and row s of staging have one key */
};

/* Inside the promotion's transaction. Lists their rowids in temp._pawl_doomed, and counts in
 * *unseen those among them that the server left out rather than said to delete. */
MUST_USE bool deletions_list(struct store *store, const struct finished_round *round,
                             int64_t *deleted, int64_t *unseen, struct error *err);
