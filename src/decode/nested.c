#include "decode/nested.h"

#include "decode/markup.h"
#include "decode/select/select.h"

static void output_done(struct record_output *output)
{
    arena_done(&output->scratch);
}

static bool send_elements(struct record_output *output, const struct value *list, bool spread,
                          struct error *err);

/* An array is a list of records, null is none, and anything else is one. */
static bool send_list(struct record_output *output, const struct value *list, struct error *err)
{
    if (list->type == VALUE_ARRAY)
        return send_elements(output, list, false, err);
    return list->type == VALUE_NULL || record_output_send(output, list, err);
}

/* With spread, each element is a list in its turn. */
static bool send_elements(struct record_output *output, const struct value *list, bool spread,
                          struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    struct json_children children = json_children(list);

    for (const struct value *element; (element = json_next(&children, &arena, 1));) {
        if (!(spread ? send_list : record_output_send)(output, element, err))
            return false;
        arena_clear(&arena);
    }
    return true;
}

bool nested_records(const struct record *parent, const struct decoding *decoding,
                    record_visitor *visit, void *context, bool *has_list, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    AUTO(output_done)
    struct record_output output = {
        .document = parent->document,
        .visit = visit,
        .context = context,
        .names = decoding->fields,
        .outer = parent,
    };
    const struct selector *path = decoding->records;
    bool sent = true;

    if (parent->node) {
        sent = markup_send_in(&output, parent, path, err);
    } else {
        const struct value *found =
            select_as_list(path, record_select(parent, path, &arena), &arena);
        const struct selector *way = selector_outline(path);
        bool many_lists = path->plural && way->steps[way->step_count - 1].kind != STEP_ALL;

        output.matched = found != NULL;
        if (found)
            sent = many_lists ? send_elements(&output, found, true, err)
                              : send_list(&output, found, err);
    }
    *has_list = output.matched || record_meets_null(parent, path, &arena);
    return sent;
}
