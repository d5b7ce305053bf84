/* When a round is full, and when one with failed items is promoted. These are pure functions. */
#pragma once

#include "store/state/queue.h"

/* Whether the table can have rounds that read less than everything. */
bool timing_has_partial_rounds(const struct table *table);

/* Whether its deletions or its position come only with the changes, so that a full round must leave
 * the bookmark for the next round to go on from. */
bool timing_needs_every_change(const struct table *table);

/* By incremental.full_every. now is an instant. */
bool timing_full_round_is_due(const struct table *table, const struct table_record *earlier,
                              int64_t now);

/* What the table's record becomes once the round is promoted. complete says that it read every row
 * that there is, and was_refused that it set out to and could not. */
struct table_record timing_after_round(const struct round_state *round, bool complete,
                                       bool was_refused);

enum round_step {
    ROUND_PROMOTE, /* without the walks that are still open */
    ROUND_WAIT,    /* for the next run to go on with it */
    ROUND_GIVE_UP, /* so that the next run lists the items afresh */
};

/* Once a run has done what it can for a round. paused says that it had to stop, and succeeded that
 * it has ended some walk. round's stalled_runs includes this run. */
enum round_step timing_next_step(const struct table *table, const struct round_state *round,
                                 const struct queue_tally *tally, bool paused, bool succeeded);
