/* Which tables a run collects after one that did not end.
 *
 * A table has had its turn once it is promoted, until all tables have. Such a table is skipped, so
 * that the others get to their ends however often runs are cut short. But a run with a budget may
 * be one of weeks of them. It collects such a table again wherever that cannot keep another from
 * ending. */
#pragma once

#include "engine/schedule/entry.h"

/* Sets each entry's had_turn and past, and its counts as they stand before the run. */
MUST_USE bool turns_read(struct schedule *schedule, struct error *err);

/* After order_tables: sets shares_budget, and which entries are skipped. */
void turns_choose(struct schedule *schedule);

/* After the run: forgets the turns that no longer count. */
MUST_USE bool turns_end(struct schedule *schedule, struct error *err);
