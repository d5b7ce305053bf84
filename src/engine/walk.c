#include "engine/walk.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/number.h"
#include "engine/next_page.h"
#include "engine/stage.h"

/* For a job that retries forever, since restarts have no backoff to slow them. */
enum { MAX_RULE_RESTARTS = 10 };

static bool resumes_from_mark(const struct walk *walk)
{
    const struct incremental *incremental = walk->context->table->incremental;

    return incremental && incremental->resume_from && walk->state.mark;
}

static void drop_flights(struct walk *walk)
{
    for (; walk->flights; walk->flight_count--) {
        struct flight *flight = walk->flights;

        walk->flights = flight->next;
        flight_free(flight);
    }
}

static bool restart(struct walk *walk, bool keep_mark, struct error *err)
{
    drop_flights(walk);
    walk->state = (struct walk_state){
        .id = walk->state.id,
        .items = walk->state.items,
        .each = walk->state.each,
        .mark = keep_mark ? walk->state.mark : NULL,
        .total = -1,
        .least_total = -1,
        .rereading = walk->state.rereading,
    };
    walk->pager = (struct pager){0};
    walk->resumed = false;
    walk->next_stale_check = PAGING_MAX_STALE_PAGES;
    return store_restart_walk(walk->context->store, walk->state.id, walk->state.mark, err);
}

static bool copy_json(struct walk *walk, const char **json, const struct value **value,
                      struct error *err)
{
    if (!*json)
        return true;
    *json = arena_copy(&walk->arena, text_of(*json)).data;
    *value = json_parse(&walk->arena, text_of(*json), JSON_WHOLE, err);
    return *value != NULL;
}

struct walk *walk_new(struct context *context, const struct walk_state *saved, struct error *err)
{
    AUTO(walk_free_at) struct walk *walk = memory_zeroed(sizeof(*walk));
    const struct table *table = context->table;

    walk->context = context;
    walk->state = *saved;
    walk->state.items = arena_copy(&walk->arena, text_of(saved->items)).data;
    walk->state.cursor = walk->cursor = memory_strdup(saved->cursor);
    walk->state.next_mark = walk->next_mark = memory_strdup(saved->next_mark);
    walk->resumed = saved->cursor != NULL;
    walk->next_stale_check = saved->pages + PAGING_MAX_STALE_PAGES - saved->stale_pages;
    walk->bindings = (struct bindings){
        .now = context->round.started_at,
        .batched = table->for_each && table->for_each->batch > 0,
        .secrets = context->secrets,
    };
    if (!copy_json(walk, &walk->state.each, &walk->bindings.each, err) ||
        !copy_json(walk, &walk->state.mark, &walk->mark, err) ||
        !watermark_bind(table->incremental, walk->mark, &walk->arena, &walk->bindings, &walk->since,
                        err))
        return NULL;
    if (saved->cursor && saved->pages > 0 && !table->paging.replayable) {
        log_say(&context->log, PAWL_LOG_INFO,
                "the saved cursor cannot be replayed, so the walk starts again");
        if (!restart(walk, true, err))
            return NULL;
    }
    return TAKE(walk);
}

void walk_free(struct walk *walk)
{
    drop_flights(walk);
    free(walk->cursor);
    free(walk->next_mark);
    arena_done(&walk->arena);
    free(walk);
}

static int64_t next_position(const struct walk *walk)
{
    int64_t position = walk->context->table->paging.first;

    return walk->state.cursor && number_integer(text_of(walk->state.cursor), &position)
               ? position
               : walk->context->table->paging.first;
}

/* A page that was asked for ahead may start before the position, if the one that filled a gap ran
 * into it. It is as good: its first records just come twice. */
bool walk_is_waiting(const struct walk *walk)
{
    return walk->flights && (!paging_is_counted(&walk->context->table->paging) ||
                             walk->flights->position <= next_position(walk));
}

bool walk_is_ready(const struct walk *walk)
{
    return walk_is_waiting(walk) && walk->flights->landed;
}

static bool insert_flight(struct walk *walk, struct flight **at, struct place place,
                          struct error *err)
{
    struct flight *flight = flight_start(walk->context, walk, &walk->bindings, place, err);

    if (!flight)
        return false;
    flight->next = *at;
    *at = flight;
    walk->flight_count++;
    return true;
}

bool walk_ask(struct walk *walk, struct error *err)
{
    const struct table *table = walk->context->table;
    struct place place = {
        .position = next_position(walk),
        .cursor = walk->state.cursor,
        .single_use = walk->state.cursor && !table->paging.replayable,
    };

    if (!place.cursor && resumes_from_mark(walk))
        place.cursor = walk->state.mark;
    if (!place.cursor && directions_are_conditional(table))
        place.validators = walk->mark;
    return insert_flight(walk, &walk->flights, place, err);
}

bool walk_ask_ahead(struct walk *walk, bool *asked, struct error *err)
{
    const struct paging *paging = &walk->context->table->paging;
    struct flight *last = walk->flights;
    struct place place = {.cursor = walk->state.cursor};

    while (last && last->next)
        last = last->next;
    *asked = last && paging->replayable &&
             paging_predict(paging, &walk->pager, &walk->state, last->position, &place.position);
    return !*asked || insert_flight(walk, &last->next, place, err);
}

static bool may_restart(struct walk *walk, int if_forever)
{
    const struct pawl_retry_policy *policy = &walk->context->table->transport.retry.policy;
    int attempts = policy->delays ? (int)policy->delay_count + 1 : policy->attempts;

    return ++walk->restarts < (policy->attempts == PAWL_RETRY_FOREVER ? if_forever : attempts);
}

/* At the very first request, it can only be the saved resume_from value that is refused. */
static bool start_over(struct walk *walk, const char *reason, struct error *err)
{
    bool keep_mark = walk->state.cursor || !resumes_from_mark(walk);

    log_say(&walk->context->log, PAWL_LOG_WARNING, "%s, so %s", reason,
            keep_mark ? "the walk starts again" : "a full round follows");
    return restart(walk, keep_mark, err);
}

static bool take_rejection(struct walk *walk, struct flight *flight, struct error *err)
{
    const struct fetch_result *result = fetch_result(flight->fetch);
    int status = result->response->status;
    bool gone = status == 404 || status == 410;
    bool from_saved_state = walk->state.cursor ? walk->resumed : resumes_from_mark(walk);

    if (from_saved_state && (gone || status == 400 || status == 422))
        return start_over(walk,
                          arena_printf(&flight->arena,
                                       "%s: the server answered %d to the saved cursor",
                                       result->label, status),
                          err);
    if (gone && walk->context->table->for_each && !walk->state.cursor) {
        log_say(&walk->context->log, PAWL_LOG_DEBUG, "%s: status %d, so the item is skipped",
                result->label, status);
        walk->context->counts.skipped++;
        return stage_end(walk, flight, WALK_SKIPPED, err);
    }
    *err = result->error;
    return false;
}

static bool take_reply(struct walk *walk, struct flight *flight, struct error *err)
{
    const struct fetch_result *result = fetch_result(flight->fetch);
    bool stepped_back = false;

    if (flight_ruled(flight, ACTION_RESTART)) {
        const char *reason = arena_printf(&flight->arena, "%s: the reply matched the rule %s",
                                          result->label, flight->rule->when.source);

        return may_restart(walk, MAX_RULE_RESTARTS)
                   ? start_over(walk, reason, err)
                   : error_set(err, PAWL_UNAVAILABLE,
                               "%s, after %d restarts of the walk. Smaller windows or larger pages "
                               "may finish before the cursor expires",
                               reason, walk->restarts - 1);
    }
    if (flight_ruled(flight, ACTION_END))
        return stage_end(walk, flight, WALK_DONE, err);
    if (result->response->status == 304 && !flight->rule)
        return stage_end(walk, flight, WALK_SKIPPED, err);
    if (!stage_page(walk, flight, &stepped_back, err))
        return err->status == PAWL_STORAGE || err->status == PAWL_PAUSED
                   ? false
                   : error_wrap(err, "%s", result->label);

    /* Those were asked for when the records lay elsewhere. */
    if (stepped_back)
        drop_flights(walk);
    walk->resumed = false;
    return true;
}

/* Only the writer knows which keys were new, so it is asked when the limit could be reached. */
static bool check_for_new_keys(struct walk *walk, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    struct walk_state saved = {0};
    size_t count = 1;

    if (walk->state.state != WALK_OPEN || walk->state.pages < walk->next_stale_check)
        return true;
    if (!store_open_walks(walk->context->store, walk->state.id, &arena, &saved, &count, err))
        return false;
    walk->next_stale_check = walk->state.pages + PAGING_MAX_STALE_PAGES - saved.stale_pages;
    walk->looped = saved.stale_pages >= PAGING_MAX_STALE_PAGES;
    return !walk->looped ||
           error_set(err, PAWL_BAD_DATA,
                     "paging is in a loop: %d pages in a row had no new record. If the server "
                     "marks the end in another way, set paginate.more or paginate.until_empty",
                     PAGING_MAX_STALE_PAGES);
}

bool walk_advance(struct walk *walk, struct error *err)
{
    AUTO(flight_free_at) struct flight *flight = walk->flights;
    const struct fetch_result *result = fetch_result(flight->fetch);

    walk->flights = flight->next;
    walk->flight_count--;
    if (result->outcome == FETCH_DELIVERED)
        return take_reply(walk, flight, err) && check_for_new_keys(walk, err);
    if (result->outcome == FETCH_REJECTED)
        return take_rejection(walk, flight, err);
    if (result->outcome == FETCH_SPENT && may_restart(walk, INT32_MAX))
        return start_over(walk,
                          arena_printf(&flight->arena,
                                       "%s failed, and its cursor cannot be replayed",
                                       result->label),
                          err);
    *err = result->error;
    return false;
}
