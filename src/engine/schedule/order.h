/* Which tables must wait for which, and which share an origin. */
#pragma once

#include "engine/schedule/entry.h"

/* Fills in each entry's group and what it waits for. */
void order_tables(struct schedule *schedule, const struct pawl_job *job);

/* Sets blocked in each entry that still has to wait for another to end. */
void order_find_blocked(struct schedule *schedule);

/* Whether later cannot begin before earlier has ended. */
bool order_holds_up(const struct entry *earlier, const struct entry *later);

/* A child table waits for its paused parent. Otherwise it would be promoted from an old list of
 * items, and then skipped by the next run. Fails with PAWL_PAUSED. */
MUST_USE bool order_check_parents(const struct entry *entry, struct error *err);
