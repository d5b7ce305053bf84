#include "engine/round/timing.h"

#include "base/instant.h"

#include <stdlib.h>

enum {
    DAY_SECONDS = 24 * 3600,

    LEAST_STALLED_RUNS = 3,
    MOST_STALLED_RUNS = 72,
    PAGES_WORTH_A_RUN = 10,
};

static bool is_only_changed(const struct table *table)
{
    return table->for_each && table->for_each->only_changed;
}

bool timing_has_partial_rounds(const struct table *table)
{
    return table->incremental || is_only_changed(table);
}

bool timing_needs_every_change(const struct table *table)
{
    return table->incremental && (table->deleted || table->incremental->resume_from);
}

bool timing_full_round_is_due(const struct table *table, const struct table_record *earlier,
                              int64_t now)
{
    /* A clock that was set back must not put it off. */
    double age = (double)llabs(now - earlier->full_at) / INSTANT_SECOND;

    if (!timing_has_partial_rounds(table) ||
        (timing_needs_every_change(table) && earlier->requests_since_full == 0))
        return false;
    if (table->full_every > 0)
        return age >= table->full_every;
    return age >= DAY_SECONDS && earlier->requests_since_full >= earlier->full_requests;
}

struct table_record timing_after_round(const struct round_state *round, bool complete,
                                       bool was_refused)
{
    struct table_record record = round->earlier;

    if (round->scope >= SCOPE_ALL) {
        record.full_at = round->started_at;
        record.full_requests = round->requests;
        record.requests_since_full = 0;
        record.full_records = complete ? round->staged : record.full_records;
        return record;
    }

    if (was_refused) {
        record.full_at = round->started_at;
        record.requests_since_full = 0;
    }

    /* Or a table whose parent is quiet would never be read again. */
    record.requests_since_full += MAX(round->requests, 1);
    record.full_at = record.full_at ? record.full_at : round->started_at;
    return record;
}

/* How many runs that get nowhere the round waits for. An outage should cost no walk its place, so
 * it waits for longer, the more pages it would lose. But a few dead items must neither keep the
 * others' rows from the table, nor new items from being listed: others_wait says that they would.
 */
static int64_t patience(const struct queue_tally *tally, bool others_wait, bool may_be_outage)
{
    int64_t least = LEAST_STALLED_RUNS;

    if (!others_wait && tally->open_pages == 0)
        least = 0; /* there is nothing to lose */
    else if (others_wait && !may_be_outage)
        least = 1; /* the server is up, so this run is the last */
    else if (tally->open_pages == 0)
        least = 2; /* one more run may find it up again */
    return MIN(least + tally->open_pages / PAGES_WORTH_A_RUN, MOST_STALLED_RUNS);
}

enum round_step timing_next_step(const struct table *table, const struct round_state *round,
                                 const struct queue_tally *tally, bool paused, bool succeeded)
{
    int64_t ended = tally->answered + tally->missing + tally->passed;

    /* Such a round has learnt something from the listing alone. */
    bool has_news = tally->unlisted > 0 || (is_only_changed(table) && round->scope < SCOPE_ALL);

    if (tally->open == 0)
        return ROUND_PROMOTE;
    if (tally->untried > 0 || (paused && tally->postponed > 0))
        return ROUND_WAIT;
    if (succeeded)
        return ROUND_PROMOTE;
    if (round->stalled_runs < patience(tally, ended > 0 || (has_news && tally->open_pages > 0),
                                       tally->refused < tally->open))
        return ROUND_WAIT;
    return ended > 0 || has_news ? ROUND_PROMOTE : ROUND_GIVE_UP;
}
