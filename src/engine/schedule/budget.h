/* Shares --max-pages and --max-time among the tables, so that a long one starves no other. */
#pragma once

#include "engine/schedule/entry.h"

/* Sets pages aside for the tables that could go on but have none, out of those that no table has.
 * If there are too few to go round, the ranking decides. */
void budget_deal(struct schedule *schedule);

/* Steps the entry, within its share. */
void budget_step(struct schedule *schedule, struct entry *entry);

/* When a table that becomes active now will have had its share of the time. */
double budget_slice_end(const struct schedule *schedule);
