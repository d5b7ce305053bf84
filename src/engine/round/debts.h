/* Writing in the ledger, inside a change or a promotion. */
#pragma once

#include "engine/table_run.h"
#include "store/state/ledger.h"
#include "store/state/queue.h"

/* The names of a walk's items, in arena. A walk that has none is named "", for the table. */
struct names walk_item_names(const struct walk_state *walk, struct arena *arena);

/* Owes debt's item and window, for its reason and with its scope, exit code and error. What was
 * owed before keeps its date, and its scope if that is greater. A failure whose run is 0
 * keeps the earlier one. */
MUST_USE bool debts_owe(struct table_run *run, struct debt debt, struct error *err);

/* The same for each of a walk's items. */
MUST_USE bool debts_owe_walk(struct table_run *run, const struct walk_state *walk, struct debt debt,
                             struct error *err);

/* Whether this promotion has just put off a deletion of the debt's item. */
bool debt_awaits_second_look(const struct table_run *run, const struct debt *debt);

/* Clears the debt, if reading with that scope has paid it. */
MUST_USE bool debts_pay(struct table_run *run, const struct debt *debt, enum scope scope,
                        struct error *err);
