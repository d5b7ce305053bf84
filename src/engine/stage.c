#include "engine/stage.h"

#include "base/instant.h"
#include "base/json.h"
#include "base/memory.h"
#include "engine/extract.h"
#include "engine/next_page.h"
#include "store/stage/page.h"

/* The round's start by the server's clock, from the first reply that tells the time. */
static int64_t server_start(struct page_request *page)
{
    struct round_state *round = &page->context->round;
    const char *date = NULL;
    int64_t now = 0;

    if (round->server_start == 0 && page->context->table->incremental)
        date = response_header(fetch_result(page->fetch)->response, "Date");
    if (date && instant_parse(text_of(date), &now))
        round->server_start = now - MAX(instant_now() - round->started_at, 0);
    return round->server_start != 0 ? round->server_start : round->started_at;
}

static bool raise_watermark(struct page_request *page, const struct extracted *extracted,
                            struct walk_state *state, struct error *err)
{
    const struct incremental *incremental = page->context->table->incremental;
    const struct value *saved =
        state->next_mark ? json_parse(&page->arena, text_of(state->next_mark), 0, err) : NULL;
    struct watermark mark = {0};

    if (!state->next_mark && extracted->lacking_field > 0 &&
        extracted->lacking_field == extracted->records)
        return error_set(err, PAWL_BAD_DATA,
                         "no record has incremental.field (%s). Check that setting",
                         incremental->field->source);
    if (!watermark_read(incremental, saved, &mark, err))
        return error_wrap(err, "the watermark");
    if (watermark_compare(incremental, &extracted->greatest, &mark) > 0)
        mark = extracted->greatest;
    watermark_cap(incremental, &mark, server_start(page));
    if (mark.set)
        state->next_mark =
            json_print(&page->arena, watermark_value(incremental, &mark, &page->arena)).data;
    return true;
}

static bool move_mark(struct page_request *page, const struct extracted *extracted,
                      struct walk_state *state, struct error *err)
{
    const struct table *table = page->context->table;
    const char *cursor = NULL;

    if (!table->incremental) {
        bool whole = next_page_is_conditional(table) && state->state == WALK_DONE &&
                     state->pages == 1 && !page->context->round.edited;

        state->next_mark = whole ? next_page_validators(page, extracted->records) : NULL;
        return true;
    }
    if (!state->next_mark)
        state->next_mark = state->mark;
    if (table->incremental->field)
        return raise_watermark(page, extracted, state, err);
    if (!next_page_resume_from(page, &cursor, err))
        return false;
    if (cursor)
        state->next_mark = cursor;
    return true;
}

static bool reached_seen(const struct walk *walk, const struct extracted *extracted)
{
    const struct incremental *incremental = walk->context->table->incremental;

    /* The last record, since a feed may pin an old one to its top. */
    return incremental && incremental->stop_at_seen && extracted->last.set &&
           watermark_compare(incremental, &extracted->last, &walk->since) < 0;
}

static bool move_cursor(struct walk *walk, struct page_request *page,
                        const struct extracted *extracted, struct walk_state *state,
                        bool *stepped_back, struct error *err)
{
    const struct paging *paging = &walk->context->table->paging;
    struct page_facts facts = {
        .position = page->position,
        .records = extracted->records,
        .keys = extracted->keys,
        .reached_seen = reached_seen(walk, extracted),
    };

    if (!next_page_read(page, !state->cursor, &facts, err))
        return false;

    struct paging_step step = paging_advance(paging, &walk->pager, state, &facts);

    walk->looped = step.kind == PAGING_LOOP;
    if (walk->looped)
        return error_set(err, PAWL_BAD_DATA,
                         "paging is in a loop: the same page keeps coming back. Check that the "
                         "server reads paginate.param; if it marks the end in another way, set "
                         "paginate.more, until_empty or total");
    if (step.kind == PAGING_STUCK)
        return error_set(err, PAWL_BAD_DATA,
                         "paginate.more says that there are more records, but the reply gives no "
                         "next page. Check paginate.type and paginate.next");
    *stepped_back = step.kind == PAGING_BACK;
    state->state = step.kind == PAGING_END ? WALK_DONE : WALK_OPEN;
    state->cursor = paging_is_counted(paging)
                        ? value_integer(&page->arena, step.position)->text.data
                        : facts.next;
    if (step.kind == PAGING_END)
        state->cursor = NULL;

    /* These walks leave pages out on purpose. */
    if (facts.reached_seen || walk->context->round.edited) {
        state->least_total = -1;
        state->shifted = false;
    }
    return true;
}

static void show_page(struct page_request *page, const struct walk_state *state, int64_t records)
{
    const struct context *context = page->context;
    const struct fetch_result *result = fetch_result(page->fetch);
    AUTO(buffer_done) struct buffer request = {0};
    AUTO(buffer_done) struct buffer next = {0};

    context_clean(context, text_of(result->label), &request);
    if (state->cursor)
        context_clean(context, text_of(state->cursor), &next);
    context->preview->on_page(context->preview->context, context->table->name, request.data,
                              result->response->status, records, next.data);
}

static void replace_string(char **owned, const char **string)
{
    char *copy = memory_strdup(*string);

    free(*owned);
    *string = *owned = copy;
}

/* state is the one that the page was begun with. */
static bool save(struct walk *walk, struct page_request *page, const struct walk_state *state,
                 const struct extracted *extracted, struct error *err)
{
    struct context *context = walk->context;

    context->pages_left--;
    context->counts.pages++;
    context->counts.records += extracted->records;
    context->counts.rejected += extracted->rejected;
    context->round.walks_ended += state->state != WALK_OPEN;
    context->counts.done = context->table->for_each
                               ? (double)context->round.walks_ended / (double)context->round.walks
                               : paging_progress(&walk->pager, state);
    if (!store_save_page(context->store, context->round.server_start, context_counts(context), err))
        return false;
    if (context->preview)
        show_page(page, state, extracted->records);
    walk->state = *state;
    replace_string(&walk->cursor, &walk->state.cursor);
    replace_string(&walk->next_mark, &walk->state.next_mark);
    return true;
}

bool stage_page(struct walk *walk, struct page_request *page, bool *stepped_back, struct error *err)
{
    struct store *store = walk->context->store;
    struct walk_state state = walk->state;
    struct extracted extracted = {0};

    if (!page_request_check_reply(page, err))
        return false;
    store_begin_page(store, &state, walk->context->secrets);
    if (extract_records(page, &extracted, err) &&
        move_cursor(walk, page, &extracted, &state, stepped_back, err) &&
        move_mark(page, &extracted, &state, err))
        return save(walk, page, &state, &extracted, err);
    store_abandon_page(store);
    return false;
}

bool stage_end(struct walk *walk, struct page_request *page, enum walk_status status,
               struct error *err)
{
    struct walk_state state = walk->state;

    state.state = status;
    state.cursor = NULL;

    /* Validators vouch for what the last round saw, so they stay only after a 304. */
    if (!state.next_mark && (walk->context->table->incremental || status == WALK_SKIPPED))
        state.next_mark = state.mark;
    store_begin_page(walk->context->store, &state, walk->context->secrets);
    return save(walk, page, &state, &(struct extracted){0}, err);
}
