#include "base/json.h"

#include "decode/format.h"
#include "decode/stream/json_cut.h"

/* The steps from first up to the next wildcard. */
static struct selector plain_steps(const struct selector *path, size_t first)
{
    struct selector run = {.kind = SELECTOR_PATH, .source = path->source, .steps = path->steps};

    if (first > 0)
        run.steps += first;
    while (first + run.step_count < path->step_count && run.steps[run.step_count].kind != STEP_ALL)
        run.step_count++;
    return run;
}

const struct value *json_parse_for(const struct selector *records, struct text text,
                                   struct arena *arena, struct json_fault *fault)
{
    if (records->dotted)
        records = records->dotted;

    size_t count = records->step_count;
    bool ends_in_record = count > 0 && records->steps[count - 1].kind == STEP_ALL;
    size_t levels = count + (ends_in_record ? 1 : 2);

    if (text.length > SMALL_TEXT)
        levels = plain_steps(records, 0).step_count;
    return json_try_parse(arena, text, (int)MIN(levels, JSON_WHOLE), fault);
}

static bool send_matches(struct record_output *output, const struct value *value,
                         const struct selector *path, size_t first, struct error *err);

/* Each child is a record, unless the path has steps left from first on. */
static bool send_children(struct record_output *output, const struct value *container,
                          const struct selector *path, size_t first, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    struct json_children children = json_children(container);
    bool last = first >= path->step_count;
    const struct value *child = json_next(&children, &arena, 1);

    output->matched |= last || !child;
    output->met_list |= last;
    for (; child; child = json_next(&children, &arena, 1)) {
        if (!(last ? record_output_send(output, child, err)
                   : send_matches(output, child, path, first, err)))
            return false;
        arena_clear(&arena);
    }
    return true;
}

static bool send_matches(struct record_output *output, const struct value *value,
                         const struct selector *path, size_t first, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    const struct decoding *decoding = output->document->decoding;
    struct selector run = plain_steps(path, first);
    const struct value *found = selector_apply(&run, value, &arena);
    size_t next = first + run.step_count;

    output->met_null |= value_is(found, VALUE_NULL);
    if (next < path->step_count)
        return !value_is_container(found) || send_children(output, found, path, next + 1, err);

    /* $.groups[*].items is many lists of records, but with "fields" it is one list of rows. */
    bool is_row = path->plural && (decoding->header_row || decoding->fields.count > 0);

    if (value_is(found, VALUE_ARRAY) && !is_row)
        return send_children(output, found, path, next, err);
    output->matched |= found != NULL;
    return !found || found->type == VALUE_NULL || record_output_send(output, found, err);
}

bool json_send_records(struct record_output *output, const struct value *root, struct error *err)
{
    const struct selector *path = output->document->decoding->records;

    if (path->kind != SELECTOR_PATH)
        return true;
    if (!send_matches(output, root, path, 0, err))
        return false;
    return output->matched || !path->dotted || send_matches(output, root, path->dotted, 0, err);
}

static bool open_json(struct document *document, struct error *err)
{
    struct json_fault fault = {0};

    if (text_trim(document->text).length == 0)
        return error_set(err, PAWL_BAD_DATA,
                         "the body is empty where JSON was expected" CHECK_URL_AND_FORMAT);
    document->root =
        json_parse_for(document->decoding->records, document->text, &document->arena, &fault);
    fault.line += (size_t)document->part.lines_before;
    if (!document->root)
        return json_fault_report(&fault,
                                 fault.text_follows
                                     ? "; if each line is a record, set \"format\": \"jsonl\""
                                     : document_advice(document->text, CHECK_URL_AND_FORMAT),
                                 err);
    document->whole = document->root->type != VALUE_NUMBER;
    return true;
}

static const struct value *select_json(struct document *document, const struct selector *selector)
{
    if (selector->kind != SELECTOR_PATH)
        return NULL;
    return selector_apply(selector, document->root, &document->arena);
}

static bool send_json(struct record_output *output, struct error *err)
{
    return json_send_records(output, output->document->root, err);
}

const struct decoder json_decoder = {
    .open = open_json,
    .select = select_json,
    .records = send_json,
    .cut = json_cut,
    .accept = "application/json, */*;q=0.8",
    .unclosed = BODY_CUT,
};
