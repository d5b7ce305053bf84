/* Following a simple path through values. */
#include "base/json.h"
#include "expr/path/path.h"

/* To save memory, a search in a folded container of this many bytes keeps only the child it finds.
 */
enum { LARGE = 16 * 1024 };

struct matches {
    struct value *all;
    bool met_empty;
    struct arena *arena;
};

int64_t path_count_children(const struct value *container)
{
    AUTO(arena_done) struct arena scratch = {0};
    struct json_children children = json_children(container);
    int64_t count = 0;

    for (; json_next(&children, &scratch, 0); arena_clear(&scratch))
        count++;
    return count;
}

/* The last child that has the step's name or position, where position -1 fits every element. */
static const struct value *find_child(const struct value *container, const struct step *step,
                                      int64_t position, struct arena *arena)
{
    AUTO(arena_done) struct arena scratch = {0};
    bool large = container->folded && container->source.length >= LARGE;
    struct json_children children = json_children(container);
    struct json_children before_found = {0};
    const struct value *found = NULL;

    for (int64_t i = 0; position < 0 || i <= position; i++) {
        struct json_children before = children;
        const struct value *child = json_next(&children, large ? &scratch : arena, 0);

        if (!child)
            break;
        if (step->kind == STEP_NAME ? text_equal(child->name, step->name) : i >= position) {
            found = child;
            before_found = before;
        }
        if (large)
            arena_clear(&scratch);
    }
    return large ? json_next(&before_found, arena, 0) : found;
}

static inline const struct value *take_step(const struct value *value, const struct step *step,
                                            struct arena *arena)
{
    if (!value || value->type != (step->kind == STEP_NAME ? VALUE_OBJECT : VALUE_ARRAY))
        return NULL;
    if (step->kind == STEP_NAME && !value->folded) {
        const struct value *found = NULL;

        VALUE_FOR_EACH(member, value) {
            if (text_equal(member->name, step->name))
                found = member;
        }
        return found;
    }
    if (step->kind == STEP_NAME || step->index == -1)
        return find_child(value, step, -1, arena);

    int64_t position = step->index < 0 ? path_count_children(value) + step->index : step->index;

    return position < 0 ? NULL : find_child(value, step, position, arena);
}

const struct value *path_step(const struct value *value, const struct step *step,
                              struct arena *arena)
{
    return take_step(value, step, arena);
}

static void gather(const struct value *value, const struct step *step, const struct step *end,
                   struct matches *matches)
{
    for (; step < end && step->kind != STEP_ALL; step++)
        value = take_step(value, step, matches->arena);
    if (step == end) {
        value_put(matches->arena, matches->all, NULL, value);
        return;
    }

    struct json_children children = json_children(value);
    const struct value *child = json_next(&children, matches->arena, 0);

    matches->met_empty |= value_is_container(value) && !child;
    for (; child; child = json_next(&children, matches->arena, 0))
        gather(child, step + 1, end, matches);
}

const struct value *selector_apply(const struct selector *path, const struct value *root,
                                   struct arena *arena)
{
    if (path->plural) {
        struct matches matches = {value_new(arena, VALUE_ARRAY), false, arena};

        gather(root, path->steps, path->steps + path->step_count, &matches);
        return matches.all->child || matches.met_empty ? matches.all : NULL;
    }

    const struct value *value = root;

    for (size_t i = 0; i < path->step_count; i++)
        value = take_step(value, &path->steps[i], arena);
    return value || !path->dotted ? value : selector_apply(path->dotted, root, arena);
}

const struct path_node *path_holder(const struct path_node *node)
{
    const struct path_node *outer = node->parent;

    /* An object that serves as the list is passed over, unless it is one of a list itself. */
    if (outer && node->index >= 0 && outer->index < 0)
        outer = outer->parent;
    while (outer && outer->value->type != VALUE_OBJECT)
        outer = outer->parent;
    return outer;
}

int64_t path_position(const struct path_node *node)
{
    while (node->parent && node->index < 0)
        node = node->parent;
    return node->index;
}
