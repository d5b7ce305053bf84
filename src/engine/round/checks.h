/* Signs that a finished round would damage the table. Each check warns, or fails so that the round
 * is refused. */
#pragma once

#include "engine/table_run.h"
#include "store/promote/promote.h"

/* Records that share a key, and items that all turned out to have nothing. */
MUST_USE bool checks_before_promotion(struct table_run *run, const struct queue_tally *tally,
                                      struct error *err);

/* Columns that nothing has matched. Sets *needs_full if only a full round can tell why. */
MUST_USE bool checks_of_columns(struct table_run *run, struct promotion *promotion,
                                bool *needs_full, struct error *err);

/* For a round that has read everything. */
void checks_of_size(struct table_run *run);
