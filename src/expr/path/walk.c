/* Following a query's segments, depth first, so that only the way to one match is held at a time.
 */
#include "expr/path/search.h"

enum {
    BASE_WORK = 25000000,
    WORK_PER_BYTE = 16,
    BYTES_PER_WORK = 4, /* of folded text that is read again */
    MAX_MATCHES = 1000000,
    MAX_MATCHED_BYTES = 256 * 1024 * 1024, /* matches can hold each other, and so be far more */
    MAX_UNFOLDED_DEPTH = 8,
};

static bool fail(struct search *search, const char *limit)
{
    if (!search->failed)
        error_format(search->err, PAWL_BAD_DATA,
                     "the path %s reached its limit of %s on this response; name the way to the "
                     "values more exactly",
                     search->selector->source, limit);
    search->failed = true;
    return false;
}

bool search_spend(struct search *search, int64_t work)
{
    search->work_left -= work;
    return (search->work_left >= 0 && !search->failed) || fail(search, "work");
}

bool search_spend_on(struct search *search, const struct value *container)
{
    size_t work =
        container->folded ? container->source.length / BYTES_PER_WORK : value_count(container);

    return search_spend(search, (int64_t)work + 1);
}

/* A match that was built for its visit is a scalar or folded, so it has no children to copy. */
struct value *search_keep(struct arena *arena, const struct value *match)
{
    struct value *copy = arena_bytes(arena, sizeof(*copy));

    *copy = *match;
    copy->next = NULL;
    copy->name = arena_copy(arena, match->name);
    copy->text = arena_copy(arena, match->text);
    return copy;
}

/* One segment, at one container. */
struct stop {
    struct search *search;
    const struct segment *segment;
    const struct path_node *node;
    struct taker *taker;
};

static bool go_on(const struct stop *stop, const struct value *child, int64_t index)
{
    return search_walk(stop->search, stop->segment->next,
                       &(struct path_node){child, stop->node, index}, stop->taker);
}

static bool take_step(const struct stop *stop, const struct step *step)
{
    AUTO(arena_done) struct arena scratch = {0};
    const struct value *child = path_step(stop->node->value, step, &scratch);

    return !child || go_on(stop, child, -1);
}

/* The indexes from first to last that are a multiple of stride away from anchor. */
struct range {
    int64_t first, last, anchor, stride;
};

static int64_t bound(int64_t index, int64_t length, int64_t least, int64_t most)
{
    return MIN(MAX(index < 0 ? length + index : index, least), most);
}

static struct range range_of(const struct choice *slice, int64_t length)
{
    if (slice->stride > 0) {
        int64_t start = slice->has_start ? bound(slice->start, length, 0, length) : 0;
        int64_t end = slice->has_end ? bound(slice->end, length, 0, length) : length;

        return (struct range){start, end - 1, start, slice->stride};
    }

    int64_t start = slice->has_start ? bound(slice->start, length, -1, length - 1) : length - 1;
    int64_t end = slice->has_end ? bound(slice->end, length, -1, length - 1) : -1;

    return (struct range){end + 1, slice->stride < 0 ? start : -1, start, -slice->stride};
}

/* Where an element starts, since a folded array can only be read forwards. */
struct put_off {
    struct json_children children;
    int64_t index;
};

static bool go_on_backwards(const struct stop *stop, const struct buffer *put_off)
{
    AUTO(arena_done) struct arena scratch = {0};

    for (size_t end = put_off->length; end > 0; end -= sizeof(struct put_off)) {
        struct put_off element;

        memcpy(&element, put_off->data + end - sizeof(element), sizeof(element));
        if (!go_on(stop, json_next(&element.children, &scratch, 0), element.index))
            return false;
        arena_clear(&scratch);
    }
    return true;
}

/* For a wildcard, slice or filter. */
static bool take_several(const struct stop *stop, const struct choice *choice)
{
    AUTO(arena_done) struct arena scratch = {0};
    AUTO(buffer_done) struct buffer put_off = {0};
    const struct value *container = stop->node->value;
    struct json_children children = json_children(container);
    struct range range = {0, INT64_MAX, 0, 1};
    int64_t taken = 0;

    if (choice->kind == CHOICE_SLICE && container->type != VALUE_ARRAY)
        return true;
    if (choice->kind == CHOICE_SLICE)
        range = range_of(choice, path_count_children(container));
    for (int64_t index = 0; index <= range.last; index++, arena_clear(&scratch)) {
        struct put_off element = {children, index};
        const struct value *child = json_next(&children, &scratch, 0);

        if (!child || stop->search->failed)
            break;
        if (index < range.first || (index - range.anchor) % range.stride != 0 ||
            (choice->filter && !filter_holds(stop->search, choice->filter, child)))
            continue;
        if (++taken > MAX_MATCHES && choice->stride < 0)
            return fail(stop->search, "a million elements in reverse");
        if (choice->stride < 0)
            buffer_add(&put_off, (struct text){(const char *)&element, sizeof(element)});
        else if (!go_on(stop, child, index))
            return false;
    }
    stop->taker->met_empty |= taken == 0 && !stop->segment->descends;
    return !stop->search->failed && go_on_backwards(stop, &put_off);
}

static bool descend(const struct stop *stop)
{
    AUTO(arena_done) struct arena scratch = {0};
    const struct value *container = stop->node->value;
    struct json_children children = json_children(container);
    int64_t index = 0;

    if (!search_spend_on(stop->search, container))
        return false;
    for (const struct value *child; (child = json_next(&children, &scratch, 0)); index++) {
        struct path_node inner = {child, stop->node, container->type == VALUE_ARRAY ? index : -1};

        if (!search_walk(stop->search, stop->segment, &inner, stop->taker))
            return false;
        arena_clear(&scratch);
    }
    return true;
}

static bool is_near_root(const struct path_node *node)
{
    for (int depth = 0; node && depth < MAX_UNFOLDED_DEPTH; depth++)
        node = node->parent;
    return !node;
}

bool search_walk(struct search *search, const struct segment *segments,
                 const struct path_node *node, struct taker *taker)
{
    if (!search_spend(search, 1))
        return false;
    if (!segments)
        return taker->take(taker, node);
    if (!value_is_container(node->value))
        return true;

    AUTO(arena_done) struct arena scratch = {0};
    struct path_node opened = *node;
    struct stop stop = {search, segments, &opened, taker};

    /* An object is read once, however often the segment and parent: look into it. */
    if (node->value->folded && node->value->type == VALUE_OBJECT && is_near_root(node)) {
        if (!search_spend_on(search, node->value))
            return false;
        opened.value = json_unfold(&scratch, node->value, 1);
    }
    for (const struct choice *choice = segments->choices; choice; choice = choice->next) {
        bool is_one = choice->kind == CHOICE_STEP && choice->step.kind != STEP_ALL;

        if (!search_spend_on(search, opened.value) ||
            !(is_one ? take_step(&stop, &choice->step) : take_several(&stop, choice)))
            return false;
    }
    return !segments->descends || descend(&stop);
}

struct visit {
    struct taker taker;
    path_visitor *visit;
    void *context;
    struct error *err;
};

static bool take_for_visit(struct taker *taker, const struct path_node *node)
{
    struct visit *visit = (struct visit *)taker;

    return visit->visit(visit->context, node, visit->err);
}

bool query_visit(const struct selector *query, const struct value *root, path_visitor *visit,
                 void *context, bool *met_empty, struct error *err)
{
    if (!root)
        return true;

    struct search search = {query, root, BASE_WORK + WORK_PER_BYTE * (int64_t)root->source.length,
                            .err = err};
    struct visit visitor = {{.take = take_for_visit}, visit, context, err};
    bool walked = search_walk(&search, query->query->segments, &(struct path_node){root, NULL, -1},
                              &visitor.taker);

    *met_empty |= visitor.taker.met_empty;
    arena_done(&search.arena);
    return walked;
}

struct collection {
    const struct selector *query;
    struct value *matches;
    size_t count, bytes;
    struct arena *arena;
};

static bool collect(void *context, const struct path_node *node, struct error *err)
{
    struct collection *collection = context;

    collection->bytes +=
        node->value->name.length + MAX(node->value->source.length, node->value->text.length);
    if (++collection->count > MAX_MATCHES || collection->bytes > MAX_MATCHED_BYTES)
        return error_set(err, PAWL_BAD_DATA,
                         "the path %s matches more than the limit of a million values or 256 MiB",
                         collection->query->source);
    value_append(collection->matches, search_keep(collection->arena, node->value));
    return true;
}

bool query_apply(const struct selector *query, const struct value *root, struct arena *arena,
                 const struct value **matches, struct error *err)
{
    struct collection collection = {query, value_new(arena, VALUE_ARRAY), .arena = arena};
    bool met_empty = false;

    if (!query_visit(query, root, collect, &collection, &met_empty, err))
        return false;
    *matches = collection.count > 0 || met_empty ? collection.matches : NULL;
    return true;
}
