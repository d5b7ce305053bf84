/* Finding the records in JSON, and noting where each one stands. */
#include "decode/select/select.h"

/* One pass of "records" over one JSON value. */
struct finder {
    struct record_output *output;
    const struct selector *path;
    bool has_many_lists; /* so a record's position starts again in each */
    struct error *err;
};

static bool send_record(const struct finder *finder, const struct path_node *node)
{
    struct record_output *output = finder->output;

    output->location = node;
    if (finder->has_many_lists)
        output->position = MAX(path_position(node), 0);

    bool sent = record_output_send(output, node->value, finder->err);

    output->location = NULL;
    return sent;
}

static bool follow(const struct finder *finder, const struct path_node *node, size_t first);

/* Each child is a record, unless the path has steps left from first on. */
static bool send_children(const struct finder *finder, const struct path_node *container,
                          size_t first)
{
    AUTO(arena_done) struct arena arena = {0};
    struct json_children children = json_children(container->value);
    bool last = first >= finder->path->step_count;
    int levels = 1 + (last ? finder->output->document->decoding->list_levels : 0);
    struct path_node child = {json_next(&children, &arena, levels), container, 0};

    finder->output->matched |= last || !child.value;
    finder->output->met_list |= last;
    for (; child.value; child.value = json_next(&children, &arena, levels), child.index++) {
        if (!(last ? send_record(finder, &child) : follow(finder, &child, first)))
            return false;
        arena_clear(&arena);
    }
    return true;
}

/* With "fields", a match of $.groups[*].items is a row, unless it is a list of rows. */
static bool is_row(const struct finder *finder, const struct value *array)
{
    AUTO(arena_done) struct arena scratch = {0};
    const struct record_output *output = finder->output;

    if (!finder->path->plural || (!output->wants_header && output->names.count == 0))
        return false;

    struct json_children cells = json_children(array);
    const struct value *cell = NULL;

    do {
        arena_clear(&scratch);
        cell = json_next(&cells, &scratch, 0);
    } while (value_is(cell, VALUE_ARRAY));
    return cell;
}

/* An array gives its elements, null gives nothing, and anything else is one record. */
static bool send_match(const struct finder *finder, const struct path_node *match)
{
    struct record_output *output = finder->output;

    output->matched = true;
    output->met_null |= match->value->type == VALUE_NULL;
    if (match->value->type == VALUE_ARRAY && !is_row(finder, match->value))
        return send_children(finder, match, SIZE_MAX);
    return match->value->type == VALUE_NULL || send_record(finder, match);
}

static bool follow(const struct finder *finder, const struct path_node *node, size_t first)
{
    if (first == finder->path->step_count)
        return send_match(finder, node);

    AUTO(arena_done) struct arena arena = {0};
    const struct step *step = &finder->path->steps[first];
    struct path_node opened = *node;

    if (step->kind == STEP_ALL) {
        finder->output->met_null |= node->value->type == VALUE_NULL;
        return !value_is_container(node->value) || send_children(finder, node, first + 1);
    }
    /* parent: would read a folded object again for each record. */
    if (finder->output->document->decoding->needs_whole && node->value->type == VALUE_OBJECT)
        opened.value = json_unfold(&arena, node->value, 1);

    struct path_node child = {path_step(opened.value, step, &arena), &opened, -1};

    return !child.value || follow(finder, &child, first + 1);
}

/* What a last wildcard, slice or filter picks is a record even if it is an array. */
static bool send_query_match(void *context, const struct path_node *match, struct error *err)
{
    const struct finder *finder = context;

    (void)err;
    if (match->index < 0)
        return send_match(finder, match);
    finder->output->matched = finder->output->met_list = true;
    return send_record(finder, match);
}

const struct value *select_as_list(const struct selector *records, const struct value *found,
                                   struct arena *arena)
{
    struct json_fault fault;
    bool is_text = selector_core(records)->kind == SELECTOR_SQL && value_is(found, VALUE_STRING);
    const struct value *parsed = is_text ? json_try_parse(arena, found->text, 0, &fault) : NULL;

    return value_is_container(parsed) ? parsed : found;
}

static bool send_computed(const struct finder *finder, const struct value *root)
{
    AUTO(arena_done) struct arena arena = {0};
    struct document *document = finder->output->document;
    const struct record line = {root, root, document, .position = -1};
    const struct value *found = document->decoder == &jsonl_decoder
                                    ? record_select(&line, finder->path, &arena)
                                    : select_in_document(document, finder->path);

    found = select_as_list(finder->path, found, &arena);

    return !found || send_match(finder, &(struct path_node){found, NULL, -1});
}

bool json_send_records(struct record_output *output, const struct value *root, struct error *err)
{
    const struct selector *path = selector_core(output->document->decoding->records);
    const struct path_node top = {root, NULL, -1};
    bool per_line = output->document->decoder == &jsonl_decoder && !selector_is_whole(path);
    struct finder finder = {output, path, path->plural || per_line, err};
    bool met_empty = false;

    if (path->kind == SELECTOR_QUERY) {
        bool sent = query_visit(path, root, send_query_match, &finder, &met_empty, err);

        output->matched |= met_empty;
        output->met_list |= met_empty;
        return sent;
    }
    if (path->kind != SELECTOR_PATH)
        return send_computed(&finder, root);
    if (!follow(&finder, &top, 0))
        return false;
    if (output->matched || !path->dotted)
        return true;
    finder.path = path->dotted;
    finder.has_many_lists |= path->dotted->plural;
    return follow(&finder, &top, 0);
}
