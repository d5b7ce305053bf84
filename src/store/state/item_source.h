/* The items of a for_each whose source is a table or a query. Call these inside a change. */
#pragma once

#include "store/state/round.h"

/* name tells an item from the others, in this round and later ones. */
typedef bool item_visitor(void *context, struct text name, const struct value *each,
                          struct error *err);

struct item_filter {
    bool changed_only; /* just the parent's rows that have changed since, or that are owed */

    /* And this many others that have rows, if several with rows are missing, or one has been so
     * for critical_misses rounds. */
    int witnesses, critical_misses;
};

/* Sets *filtered unless it has visited all. A query is ended by the run's deadline. */
MUST_USE bool item_source_visit(struct store_round *round, struct item_filter filter,
                                item_visitor *visit, void *context, bool *filtered,
                                struct error *err);

/* The set of items that the round lists. It starts empty, and ends with item_source_finish. */
MUST_USE bool item_source_start(struct store_round *round, struct error *err);
MUST_USE bool item_source_note(struct store_round *round, const char *name, bool *is_new,
                               struct error *err);

/* Visits, with no each, the items that are owed but not in the set. With known, it also visits the
 * others of earlier rounds that their source no longer has. */
MUST_USE bool item_source_finish(struct store_round *round, bool filtered, bool known,
                                 item_visitor *visit, void *context, struct error *err);

/* Visits the first rows of the promoted table as objects, without pawl's own columns. It needs no
 * change. */
MUST_USE bool item_source_sample(struct store_round *round, const struct table *table, int limit,
                                 item_visitor *visit, void *context, struct error *err);
