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

static void drop_pages(struct walk *walk)
{
    for (; walk->pages_asked; walk->page_count--) {
        struct page_request *page = walk->pages_asked;

        walk->pages_asked = page->next;
        page_request_free(page);
    }
}

static bool restart(struct walk *walk, bool keep_mark, struct error *err)
{
    drop_pages(walk);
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
    drop_pages(walk);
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
    return walk->pages_asked && (!paging_is_counted(&walk->context->table->paging) ||
                                 walk->pages_asked->position <= next_position(walk));
}

bool walk_is_ready(const struct walk *walk)
{
    return walk_is_waiting(walk) && walk->pages_asked->landed;
}

static bool insert_page(struct walk *walk, struct page_request **at, struct page_address address,
                        struct error *err)
{
    struct page_request *page =
        page_request_start(walk->context, walk, &walk->bindings, address, err);

    if (!page)
        return false;
    page->next = *at;
    *at = page;
    walk->page_count++;
    return true;
}

bool walk_ask(struct walk *walk, struct error *err)
{
    const struct table *table = walk->context->table;
    struct page_address address = {
        .position = next_position(walk),
        .cursor = walk->state.cursor,
        .single_use = walk->state.cursor && !table->paging.replayable,
    };

    if (!address.cursor && resumes_from_mark(walk))
        address.cursor = walk->state.mark;
    if (!address.cursor && next_page_is_conditional(table))
        address.validators = walk->mark;
    return insert_page(walk, &walk->pages_asked, address, err);
}

bool walk_ask_ahead(struct walk *walk, bool *asked, struct error *err)
{
    const struct paging *paging = &walk->context->table->paging;
    struct page_request *last = walk->pages_asked;
    struct page_address address = {.cursor = walk->state.cursor};

    while (last && last->next)
        last = last->next;
    *asked = last && paging->replayable &&
             paging_predict(paging, &walk->pager, &walk->state, last->position, &address.position);
    return !*asked || insert_page(walk, &last->next, address, err);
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

static bool take_rejection(struct walk *walk, struct page_request *page, struct error *err)
{
    const struct fetch_result *result = fetch_result(page->fetch);
    int status = result->response->status;
    bool gone = status == 404 || status == 410;
    bool from_saved_state = walk->state.cursor ? walk->resumed : resumes_from_mark(walk);

    if (from_saved_state && (gone || status == 400 || status == 422))
        return start_over(walk,
                          arena_printf(&page->arena,
                                       "%s: the server answered %d to the saved cursor",
                                       result->label, status),
                          err);
    if (gone && walk->context->table->for_each && !walk->state.cursor) {
        log_say(&walk->context->log, PAWL_LOG_DEBUG, "%s: status %d, so the item is skipped",
                result->label, status);
        walk->context->counts.skipped++;
        return stage_end(walk, page, WALK_SKIPPED, err);
    }
    *err = result->error;
    return false;
}

static bool take_reply(struct walk *walk, struct page_request *page, struct error *err)
{
    const struct fetch_result *result = fetch_result(page->fetch);
    bool stepped_back = false;

    if (page_request_ruled(page, ACTION_RESTART)) {
        const char *reason = arena_printf(&page->arena, "%s: the reply matched the rule %s",
                                          result->label, page->rule->when.source);

        return may_restart(walk, MAX_RULE_RESTARTS)
                   ? start_over(walk, reason, err)
                   : error_set(err, PAWL_UNAVAILABLE,
                               "%s, after %d restarts of the walk. Smaller windows or larger pages "
                               "may finish before the cursor expires",
                               reason, walk->restarts - 1);
    }
    if (page_request_ruled(page, ACTION_END))
        return stage_end(walk, page, WALK_DONE, err);
    if (result->response->status == 304 && !page->rule)
        return stage_end(walk, page, WALK_SKIPPED, err);
    if (!stage_page(walk, page, &stepped_back, err))
        return err->status == PAWL_STORAGE || err->status == PAWL_PAUSED
                   ? false
                   : error_wrap(err, "%s", result->label);

    /* Those were asked for when the records lay elsewhere. */
    if (stepped_back)
        drop_pages(walk);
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
    AUTO(page_request_free_at) struct page_request *page = walk->pages_asked;
    const struct fetch_result *result = fetch_result(page->fetch);

    walk->pages_asked = page->next;
    walk->page_count--;
    if (result->outcome == FETCH_DELIVERED)
        return take_reply(walk, page, err) && check_for_new_keys(walk, err);
    if (result->outcome == FETCH_REJECTED)
        return take_rejection(walk, page, err);
    if (result->outcome == FETCH_SPENT && may_restart(walk, INT32_MAX))
        return start_over(walk,
                          arena_printf(&page->arena, "%s failed, and its cursor cannot be replayed",
                                       result->label),
                          err);
    *err = result->error;
    return false;
}
