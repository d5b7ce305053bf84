#include "engine/listing.h"

#include "base/instant.h"
#include "base/json.h"
#include "engine/next_page.h"
#include "engine/watermark.h"

enum { MAX_WINDOWS = 10 * 1000 * 1000 };

struct planner {
    struct context *context;
    struct steering steering;
    int64_t now;

    /* The walk being put together: one item, or a batch. */
    struct buffer items, each;
    const struct value *mark;
    int size;
    struct arena arena;
};

static void planner_done(struct planner *planner)
{
    buffer_done(&planner->items);
    buffer_done(&planner->each);
    arena_done(&planner->arena);
}

static bool find_mark(struct planner *planner, struct text name, const struct value **mark,
                      struct error *err)
{
    const struct context *context = planner->context;
    const struct table *table = context->table;

    *mark = planner->steering.since;
    if (planner->steering.has_since || context->options->full ||
        !(table->incremental || (directions_are_conditional(table) && !planner->steering.edited)))
        return true;
    return store_find_mark(context->store, name, &planner->arena, mark, err);
}

/* A batch starts where the item that is furthest behind does. */
static bool lower_mark(struct planner *planner, const struct value *mark, struct error *err)
{
    const struct incremental *incremental = planner->context->table->incremental;
    struct watermark ours = {0};
    struct watermark theirs = {0};

    if (planner->size == 0 || !mark) {
        planner->mark = mark;
    } else if (incremental->field) {
        if (!watermark_read(incremental, planner->mark, &ours, err) ||
            !watermark_read(incremental, mark, &theirs, err))
            return error_wrap(err, "the watermark");
        if (watermark_compare(incremental, &theirs, &ours) < 0)
            planner->mark = mark;
    } else if (!text_equal(json_print(&planner->arena, planner->mark),
                           json_print(&planner->arena, mark))) {
        planner->mark = NULL;
    }
    return true;
}

static bool finish_walk(struct planner *planner, struct error *err)
{
    const struct for_each *for_each = planner->context->table->for_each;
    struct arena *arena = &planner->arena;

    if (planner->size == 0)
        return true;

    const struct walk_state walk = {
        .items = arena_printf(arena, "[%s]", buffer_string(&planner->items)),
        .each = for_each && for_each->batch > 0 ? arena_printf(arena, "[%s]", planner->each.data)
                                                : planner->each.data,
        .mark = planner->mark ? json_print(arena, planner->mark).data : NULL,
        .cursor = planner->steering.cursor,
    };
    bool added = store_add_walk(planner->context->store, &walk, err);

    planner->size = 0;
    buffer_truncate(&planner->items, 0);
    buffer_truncate(&planner->each, 0);
    arena_clear(arena);
    return added;
}

/* An item with an empty name shares the table's mark. */
static bool add_item(void *context, struct text name, const struct value *each, struct error *err)
{
    struct planner *planner = context;
    const struct for_each *for_each = planner->context->table->for_each;
    const struct value *mark = NULL;

    if (!find_mark(planner, name, &mark, err) || !lower_mark(planner, mark, err))
        return false;
    if (planner->size > 0 && name.length > 0)
        buffer_add_char(&planner->items, ',');
    buffer_add(&planner->items, name);
    if (planner->size++ > 0)
        buffer_add_char(&planner->each, ',');
    if (each)
        json_write(&planner->each, each);
    return (for_each && planner->size < for_each->batch) || finish_walk(planner, err);
}

static bool add_values(struct planner *planner, const struct value *values, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};

    VALUE_FOR_EACH(value, values) {
        arena_clear(&arena);
        if (!add_item(planner, json_print(&arena, value), value, err))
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

static bool add_window(struct planner *planner, int64_t from, int64_t to, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    struct value *window = value_new(&arena, VALUE_OBJECT);
    const struct incremental as_iso = {.unit = UNIT_ISO};

    value_put(&arena, window, "from",
              watermark_value(&as_iso, &(struct watermark){.set = true, .instant = from}, &arena));
    value_put(&arena, window, "to",
              watermark_value(&as_iso, &(struct watermark){.set = true, .instant = to}, &arena));
    return add_item(planner, TEXT(""), window, err);
}

static bool add_windows(struct planner *planner, const struct for_each *for_each, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    struct bindings bindings = {.now = planner->now, .secrets = planner->context->secrets};
    int64_t step = (int64_t)(MIN(MAX(for_each->step, 1), 1e12) * (double)INSTANT_SECOND);
    const struct value *mark = NULL;
    struct watermark since = {0};
    int64_t from = 0;
    int64_t to = 0;

    if (!find_mark(planner, TEXT(""), &mark, err) ||
        !watermark_bind(planner->context->table->incremental, mark, &arena, &bindings, &since,
                        err) ||
        !read_bound(for_each->from, &bindings, "from", &from, err) ||
        !read_bound(for_each->to, &bindings, "to", &to, err))
        return false;
    if ((to - from) / step > MAX_WINDOWS)
        return error_set(err, PAWL_BAD_CONFIG,
                         "for_each.windows makes more than the limit of %d; use a longer step",
                         MAX_WINDOWS);
    for (; from < to; from += step) {
        if (!add_window(planner, from, MIN(from + step, to), err))
            return false;
    }
    return true;
}

static bool add_items(struct planner *planner, struct error *err)
{
    const struct context *context = planner->context;
    const struct for_each *for_each = context->table->for_each;

    if (!for_each)
        return add_item(planner, TEXT(""), NULL, err);
    if (for_each->source == EACH_VALUES)
        return add_values(planner, for_each->values, err);
    if (for_each->source == EACH_WINDOWS)
        return add_windows(planner, for_each, err);
    return store_list_items(context->store, context->options->full || planner->steering.has_since,
                            add_item, planner, err);
}

static bool list_walks(void *planner, struct error *err)
{
    return add_items(planner, err) && finish_walk(planner, err);
}

bool plan_round(struct context *context, struct steering steering, struct error *err)
{
    AUTO(planner_done)
    struct planner planner = {.context = context, .steering = steering, .now = instant_now()};

    return store_begin_round(context->store, planner.now, steering.edited, list_walks, &planner,
                             err);
}
