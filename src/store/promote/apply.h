/* The part of a promotion that moves rows from staging to the table. Private to the store. */
#pragma once

#include "base/instant.h"
#include "store/promote/deletions.h"

/* A promotion under way. */
struct promoter {
    struct store *store;
    struct promotion options;
    struct finished_round round;
    struct pawl_counts counts;
    char now[INSTANT_ISO_SIZE];
    bool refused; /* the round itself is at fault, so trying it again would not help */
};

/* Inside the promotion's transaction, once the tables have the round's columns. Deletes, keeps
 * history, and fills in the counts. Staging may be gone afterwards. */
MUST_USE bool apply_rows(struct promoter *promoter, struct error *err);
