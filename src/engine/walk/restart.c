#include "engine/walk/restart.h"

struct walk_state restart_next_pass(const struct walk_state *walk)
{
    struct walk_state state = *walk;

    state.status = WALK_OPEN;
    state.cursor = state.previous_cursor = NULL;
    state.body_state = NULL;
    state.body_offset = 0;
    state.pass++;
    state.pages = state.received = state.last_records = state.last_keys = 0;
    state.total = state.least_total = -1;
    state.end_expected = state.moved = false;
    state.restarts = state.furthest = 0;
    return state;
}

struct walk_state restart_afresh(const struct walk_state *walk)
{
    struct walk_state state = restart_next_pass(walk);

    state.pass = walk->pass;
    state.next_bookmark = NULL;
    state.doubt = DOUBT_NONE;
    state.refusals = 0;
    state.restarts = walk->pages > walk->furthest ? 1 : walk->restarts + 1;
    state.furthest = MAX(walk->furthest, walk->pages);
    return state;
}

static struct walk_state without_bookmark(struct walk_state state)
{
    state.bookmark = NULL;
    state.bookmark_refused = true;
    state.awaited_key = state.newest_key = 0;
    state.scope = state.scope == SCOPE_CHANGES ? SCOPE_ALL : state.scope;
    return state;
}

/* Drops what the walk had staged. */
static bool save_restart(struct walk *walk, const char *reason, struct error *err)
{
    AUTO(round_change_done) struct round_change change = {0};
    struct table_run *run = walk->run;
    const struct walk_state *state = &walk->state;

    if (reason)
        table_run_warn(run, "%s, so %s", reason,
                       state->bookmark_refused ? "a full round follows" : "the walk starts again");
    walk->trial = NULL;
    walk->untested = walk->reads_previous = false;
    walk->check = END_BELIEVE;
    if (!run->table->for_each)
        run->round.scope = state->scope;
    return round_change_begin(&change, run->stored, err) &&
           queue_restart(run->stored, state, err) &&
           round_set_scope(run->stored, run->round.scope, err) && round_change_commit(&change, err);
}

/* At the very first request, it can only be the saved resume_from value that is refused. */
bool restart_walk(struct walk *walk, const char *reason, struct error *err)
{
    struct walk_state state = restart_afresh(&walk->state);

    if (!walk->state.cursor && walk_resumes_from_bookmark(walk))
        state = without_bookmark(state);
    return walk_move_to(walk, &state, err) && save_restart(walk, reason, err);
}

static bool has_bookmark_to_drop(const struct walk *walk)
{
    return walk->state.bookmark && walk->run->table->incremental;
}

/* Tries without the cursor first, and then without the bookmark too. */
static bool begin_trial(struct walk *walk, struct error *err)
{
    struct walk_state state = restart_afresh(&walk->trial->state);

    if (!walk->state.cursor)
        state = without_bookmark(state);
    return walk_move_to(walk, &state, err);
}

static bool end_trial(struct walk *walk, int *status, struct error *err)
{
    const struct trial *trial = TAKE(walk->trial);

    *status = trial->status;
    *err = trial->error;
    return walk_move_to(walk, &trial->state, err);
}

bool restart_if_refused(struct walk *walk, struct page_request *page, int *status, bool *restarted,
                        struct error *err)
{
    const struct table_run *run = walk->run;
    bool carries_cursor = walk->state.cursor || walk_resumes_from_bookmark(walk);

    if (walk->trial) {
        *restarted = has_bookmark_to_drop(walk);
        return *restarted ? begin_trial(walk, err) : end_trial(walk, status, err);
    }
    if (err->status == PAWL_BAD_CONFIG && !carries_cursor)
        return true;
    if (!walk->untested || page->records > 0 || !(carries_cursor || has_bookmark_to_drop(walk)))
        return true;

    /* These plainly say that a cursor is no longer known. */
    *restarted =
        carries_cursor && (*status == 400 || *status == 404 || *status == 410 || *status == 422);
    if (*restarted)
        return restart_walk(walk,
                            arena_printf(&page->arena,
                                         "%s: the server answered %d to the saved cursor",
                                         fetch_result(page->fetch)->label, *status),
                            err);
    *restarted = ++walk->state.refusals >= REFUSED_RUNS || run->context->options->full ||
                 err->status == PAWL_BAD_CONFIG;
    if (!*restarted)
        return true;
    walk->trial = ARENA_NEW(&walk->arena, struct trial, 1);
    *walk->trial = (struct trial){walk->state, *err, *status};
    return begin_trial(walk, err);
}

static bool ignore_record(void *context, const struct record *record, struct error *err)
{
    (void)context, (void)record, (void)err;
    return true;
}

bool restart_if_trial_passes(struct walk *walk, struct page_request *page, struct error *err)
{
    const struct trial *trial = walk->trial;

    if (!page_request_check_reply(page, err) ||
        !document_records(page->document, ignore_record, NULL, err))
        return false;
    if (!page_request_ruled(page, ACTION_ACCEPT) &&
        (page->rule || document_error_member(page->document)))
        return error_set(err, PAWL_REFUSED, "the first page is refused too");
    return save_restart(walk,
                        arena_printf(&page->arena, "the saved %s is refused (%s)",
                                     walk->state.bookmark_refused ? "watermark" : "cursor",
                                     trial->error.message),
                        err);
}

bool restart_check_gains(const struct walk *walk, struct error *err)
{
    const struct walk_state *state = &walk->state;

    return state->restarts < FUTILE_RESTARTS || state->pages > state->furthest || walk->trial ||
           error_set(err, PAWL_UNAVAILABLE,
                     "the walk has restarted %lld times and got no further than page %lld, since "
                     "its cursor does not last from one run to the next. Raise --max-pages or "
                     "--max-time, or use larger pages or smaller windows",
                     (long long)state->restarts, (long long)state->furthest);
}
