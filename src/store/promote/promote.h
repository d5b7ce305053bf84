/* Makes a finished round the table, in one durable transaction. The engine takes a promotion
 * through these steps in order, and between them may use the queue and the ledger. */
#pragma once

#include "store/state/queue.h"

struct promotion;

/* Gives the tables the round's columns. NULL on failure. */
MUST_USE struct promotion *promotion_begin(struct store_round *round, struct error *err);

/* Rolls it back unless it was committed. */
void promotion_free(struct promotion *promotion);
DEFINE_AUTO(struct promotion, promotion_free)

/* The part of it that is about one of the table's descendants, for promotion_counts and step 1. */
struct promotion *promotion_of_child(struct promotion *promotion, const struct table *child);

/* Of rows. */
struct promotion_counts {
    int64_t before; /* in the table */
    int64_t inserted, updated, unchanged;
    int64_t absent;  /* that no claim would keep, if every absence were believed */
    int64_t held;    /* those of them that stay for now */
    int64_t deleted; /* for any reason */
};

/* Each step fills in what it has learnt. */
const struct promotion_counts *promotion_counts(const struct promotion *promotion);

/* Whether the last step failed because the round cannot be promoted as it is, so that trying again
 * would not help. */
bool promotion_was_refused(const struct promotion *promotion);

/* 1. Columns that no record of the round has had. */

struct unmatched_column {
    const char *name;
    const struct selector *selector; /* NULL unless the job names the column */
    bool ever_had_value;
    int64_t sampled, with_value; /* of the table's latest rows */
    int64_t losing;              /* rows whose value would become null; 0 unless most have one */
};

typedef bool unmatched_visitor(void *context, const struct unmatched_column *column,
                               struct error *err);
MUST_USE bool promotion_visit_unmatched(struct promotion *promotion, unmatched_visitor *visit,
                                        void *context, struct error *err);

/* 2. In replace mode, claims: which rows their owners no longer have. */

/* Gives the walk's items, which are named in names, a claim on each row that it brought. */
MUST_USE bool promotion_claim(struct promotion *promotion, const struct walk_state *walk,
                              struct names names, struct error *err);

/* Says that the round has all the rows of an item, or with "" of the table as a whole. If that is
 * doubtful, a row's absence counts only when it was absent the time before too. */
MUST_USE bool promotion_note_complete(struct promotion *promotion, const char *item, bool doubtful,
                                      struct error *err);

/* Then finds the claims of those owners that the round has not renewed, and sets absent. */
MUST_USE bool promotion_find_absent(struct promotion *promotion, struct error *err);

enum release {
    RELEASE_ALL_BUT_DOUBTFUL,
    RELEASE_CONFIRMED, /* as if every owner were doubtful */
    RELEASE_NONE,
};

/* Gives up those claims, so that rows with none left are deleted. Notes the others as missed, and
 * visits the items that own them. Sets held. */
typedef bool name_visitor(void *context, const char *name, struct error *err);
MUST_USE bool promotion_release(struct promotion *promotion, enum release release,
                                name_visitor *visit, void *context, struct error *err);

/* How many rows the round's records would delete, by "deleted" or by "where". */
MUST_USE bool promotion_count_deletions(struct promotion *promotion, int64_t *count,
                                        struct error *err);

/* Keeps those rows as they are, and adds them to absent and held. */
void promotion_hold_deletions(struct promotion *promotion, int64_t count);

/* 3. The rows. If a user's index or trigger refuses one, try a new promotion in the next way. */

enum apply_way {
    APPLY_AT_ONCE,
    APPLY_THEN_INDEX, /* users' unique indexes look only at the result, so rows may swap values */
    APPLY_ROW_BY_ROW, /* so that the failure names the row */
};

/* Writes history, deletes and updates. Sets deleted. */
MUST_USE bool promotion_apply(struct promotion *promotion, enum apply_way way, struct error *err);

/* 4. The end. Both remove the round. */

/* Saves record, and counts as the run's. The data is on disk when this returns. */
MUST_USE bool promotion_commit(struct promotion *promotion, const struct table_record *record,
                               const struct pawl_counts *counts, struct error *err);

/* In place of step 3: keeps only the claims and the ledger, and leaves the table as it was. */
MUST_USE bool promotion_keep_evidence(struct promotion *promotion, struct error *err);
