#include "engine/listing.h"

#include "base/instant.h"
#include "base/json.h"
#include "engine/next_page.h"
#include "engine/watermark.h"

enum { MAX_WINDOWS = 10 * 1000 * 1000 };

struct lister {
    struct context *context;
    struct cursor_edit steering;
    int64_t now;

    /* The walk being put together: one item, or a batch. */
    struct buffer items, each;
    const struct value *mark;
    int size;
    struct arena arena;
};

static void lister_done(struct lister *lister)
{
    buffer_done(&lister->items);
    buffer_done(&lister->each);
    arena_done(&lister->arena);
}

static bool find_mark(struct lister *lister, struct text name, const struct value **mark,
                      struct error *err)
{
    const struct context *context = lister->context;
    const struct table *table = context->table;

    *mark = lister->steering.since;
    if (lister->steering.has_since || context->options->full ||
        !(table->incremental || (next_page_is_conditional(table) && !lister->steering.edited)))
        return true;
    return store_find_mark(context->store, name, &lister->arena, mark, err);
}

/* A batch starts where the item that is furthest behind does. */
static bool lower_mark(struct lister *lister, const struct value *mark, struct error *err)
{
    const struct incremental *incremental = lister->context->table->incremental;
    struct watermark ours = {0};
    struct watermark theirs = {0};

    if (lister->size == 0 || !mark) {
        lister->mark = mark;
    } else if (incremental->field) {
        if (!watermark_read(incremental, lister->mark, &ours, err) ||
            !watermark_read(incremental, mark, &theirs, err))
            return error_wrap(err, "the watermark");
        if (watermark_compare(incremental, &theirs, &ours) < 0)
            lister->mark = mark;
    } else if (!text_equal(json_print(&lister->arena, lister->mark),
                           json_print(&lister->arena, mark))) {
        lister->mark = NULL;
    }
    return true;
}

static bool finish_walk(struct lister *lister, struct error *err)
{
    const struct for_each *for_each = lister->context->table->for_each;
    struct arena *arena = &lister->arena;

    if (lister->size == 0)
        return true;

    const struct walk_state walk = {
        .items = arena_printf(arena, "[%s]", buffer_string(&lister->items)),
        .each = for_each && for_each->batch > 0 ? arena_printf(arena, "[%s]", lister->each.data)
                                                : lister->each.data,
        .mark = lister->mark ? json_print(arena, lister->mark).data : NULL,
        .cursor = lister->steering.cursor,
    };
    bool added = store_add_walk(lister->context->store, &walk, err);

    lister->size = 0;
    buffer_truncate(&lister->items, 0);
    buffer_truncate(&lister->each, 0);
    arena_clear(arena);
    return added;
}

/* An item with an empty name shares the table's mark. */
static bool add_item(void *context, struct text name, const struct value *each, struct error *err)
{
    struct lister *lister = context;
    const struct for_each *for_each = lister->context->table->for_each;
    const struct value *mark = NULL;

    if (!find_mark(lister, name, &mark, err) || !lower_mark(lister, mark, err))
        return false;
    if (lister->size > 0 && name.length > 0)
        buffer_add_char(&lister->items, ',');
    buffer_add(&lister->items, name);
    if (lister->size++ > 0)
        buffer_add_char(&lister->each, ',');
    if (each)
        json_write(&lister->each, each);
    return (for_each && lister->size < for_each->batch) || finish_walk(lister, err);
}

static bool add_values(struct lister *lister, const struct value *values, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};

    VALUE_FOR_EACH(value, values) {
        arena_clear(&arena);
        if (!add_item(lister, json_print(&arena, value), value, err))
            return false;
    }
    return true;
}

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

static bool add_window(struct lister *lister, int64_t from, int64_t to, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    struct value *window = value_new(&arena, VALUE_OBJECT);
    const struct incremental as_iso = {.unit = UNIT_ISO};

    value_put(&arena, window, "from",
              watermark_value(&as_iso, &(struct watermark){.set = true, .instant = from}, &arena));
    value_put(&arena, window, "to",
              watermark_value(&as_iso, &(struct watermark){.set = true, .instant = to}, &arena));
    return add_item(lister, TEXT(""), window, err);
}

static bool add_windows(struct lister *lister, const struct for_each *for_each, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    struct bindings bindings = {.now = lister->now, .secrets = lister->context->secrets};
    int64_t step = (int64_t)(MIN(MAX(for_each->step, 1), 1e12) * (double)INSTANT_SECOND);
    const struct value *mark = NULL;
    struct watermark since = {0};
    int64_t from = 0;
    int64_t to = 0;

    if (!find_mark(lister, TEXT(""), &mark, err) ||
        !watermark_bind(lister->context->table->incremental, mark, &arena, &bindings, &since,
                        err) ||
        !read_bound(for_each->from, &bindings, "from", &from, err) ||
        !read_bound(for_each->to, &bindings, "to", &to, err))
        return false;
    if ((to - from) / step > MAX_WINDOWS)
        return error_set(err, PAWL_BAD_CONFIG,
                         "for_each.windows makes more than the limit of %d; use a longer step",
                         MAX_WINDOWS);
    for (; from < to; from += step) {
        if (!add_window(lister, from, MIN(from + step, to), err))
            return false;
    }
    return true;
}

static bool add_items(struct lister *lister, struct error *err)
{
    const struct context *context = lister->context;
    const struct for_each *for_each = context->table->for_each;

    if (!for_each)
        return add_item(lister, TEXT(""), NULL, err);
    if (for_each->source == EACH_VALUES)
        return add_values(lister, for_each->values, err);
    if (for_each->source == EACH_WINDOWS)
        return add_windows(lister, for_each, err);
    return store_list_items(context->store, context->options->full || lister->steering.has_since,
                            add_item, lister, err);
}

static bool list_walks(void *lister, struct error *err)
{
    return add_items(lister, err) && finish_walk(lister, err);
}

bool listing_begin_round(struct context *context, struct cursor_edit steering, struct error *err)
{
    AUTO(lister_done)
    struct lister lister = {.context = context, .steering = steering, .now = instant_now()};

    return store_begin_round(context->store, lister.now, steering.edited, list_walks, &lister, err);
}
