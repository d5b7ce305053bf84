/* Runs a job's tables side by side, on one thread.
 *
 * A table begins once those that it waits for have ended and its origin has a place for it. It is
 * then active, and its driver keeps pages in flight; which of those leave first is for the net to
 * decide, by their priority. A table that has used its share of a budget gives up its place, and
 * goes on later if any budget is left. */
#pragma once

#include "engine/schedule/entry.h"

/* Returns when every entry has ended. */
void scheduler_run(struct schedule *schedule);
