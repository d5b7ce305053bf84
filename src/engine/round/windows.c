#include "engine/round/windows.h"

#include "base/instant.h"
#include "base/json.h"
#include "engine/walk/watermark.h"
#include "store/state/ledger.h"

enum { MAX_WINDOWS = 10 * 1000 * 1000 };

struct span {
    struct batcher *batcher;
    int64_t from, to, step;
};

static bool read_bound(const struct template *template, const struct bindings *bindings,
                       const char *setting, int64_t *instant, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    const struct value *value = NULL;

    if (!template_fill(template, bindings, &arena, &value, err))
        return false;
    if (!template)
        *instant = bindings->now;
    else if (value && bindings->since && text_equal(value->text, bindings->since->text))
        *instant = bindings->since_instant;
    else if (!value || !(instant_parse(value->text, instant) ||
                         instant_from_number(value->text, INSTANT_SECOND, instant)))
        return error_set(err, PAWL_BAD_CONFIG, "for_each.windows.%s is %s, which is not a time",
                         setting, json_print(&arena, value).data);
    return true;
}

static bool add_window(struct batcher *batcher, const char *from, const char *to, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    struct value *window = value_new(&arena, VALUE_OBJECT);

    value_put(&arena, window, "from", value_string(&arena, text_of(from)));
    value_put(&arena, window, "to", value_string(&arena, text_of(to)));
    return batcher_add(batcher, "", from, window, err);
}

/* An owed window stays so if one of the round's own starts with it. Otherwise it is queued if the
 * watermark may have passed it, and else is covered by the round's own. One whose debt is for less
 * than all of it had been collected before, and waits for the next full round. */
static bool take_up_debt(void *context, const struct debt *debt, struct error *err)
{
    const struct span *span = context;
    const struct table_run *run = span->batcher->run;
    int64_t first = span->from - span->from % INSTANT_SECOND;
    int64_t from = 0;

    if (debt->scope >= SCOPE_ALL && debt->window_to &&
        instant_parse(text_of(debt->window_from), &from)) {
        if (from >= first && from < span->to && (from - first) % span->step == 0)
            return true;
        if (run->table->incremental && (from < first) == span->batcher->used_bookmark)
            return add_window(span->batcher, debt->window_from, debt->window_to, err);
    }
    return ledger_clear(run->stored, debt, err);
}

static bool read_span(struct span *span, int64_t now, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    struct table_run *run = span->batcher->run;
    const struct for_each *for_each = run->table->for_each;
    struct bindings bindings = {.now = now, .secrets = run->context->secrets};
    struct watermark since = {0};
    const char *bookmark = NULL;

    span->step = (int64_t)(MIN(MAX(for_each->step, 1), 1e12) * (double)INSTANT_SECOND);
    return batcher_find_bookmark(span->batcher, "", &arena, &bookmark, err) &&
           watermark_bind(run->table->incremental, bookmark, &arena, &bindings, &since, err) &&
           read_bound(for_each->from, &bindings, "from", &span->from, err) &&
           read_bound(for_each->to, &bindings, "to", &span->to, err);
}

bool windows_list(struct batcher *batcher, int64_t now, struct error *err)
{
    struct span span = {.batcher = batcher};

    if (!read_span(&span, now, err))
        return false;
    if ((span.to - span.from) / span.step > MAX_WINDOWS)
        return error_set(err, PAWL_BAD_CONFIG,
                         "for_each.windows makes more than the limit of %d; use a longer step",
                         MAX_WINDOWS);
    if (!ledger_visit_windows(batcher->run->stored, take_up_debt, &span, err))
        return false;
    for (int64_t from = span.from; from < span.to; from += span.step) {
        if (!add_window(batcher, instant_text(from, NULL).string,
                        instant_text(MIN(from + span.step, span.to), NULL).string, err))
            return false;
    }
    return true;
}
