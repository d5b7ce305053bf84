#include "base/json.h"

#include "decode/format.h"
#include "decode/stream/json_cut.h"

static size_t steps_before_wildcard(const struct selector *path)
{
    size_t count = 0;

    while (count < path->step_count && path->steps[count].kind != STEP_ALL)
        count++;
    return count;
}

const struct value *json_parse_for(const struct decoding *decoding, struct text text,
                                   struct arena *arena, struct json_fault *fault)
{
    const struct selector *records = selector_outline(decoding->records);

    if (records->dotted)
        records = records->dotted;

    size_t count = records->step_count;
    bool ends_in_record = count > 0 && records->steps[count - 1].kind == STEP_ALL;
    size_t levels = count + (ends_in_record ? 1 : 2) + (size_t)decoding->list_levels;

    if (text.length > SMALL_TEXT)
        levels = steps_before_wildcard(records);
    return json_try_parse(arena, text, (int)MIN(levels, JSON_WHOLE), fault);
}

static bool open_json(struct document *document, struct error *err)
{
    struct json_fault fault = {0};

    if (text_trim(document->text).length == 0)
        return error_set(err, PAWL_BAD_DATA,
                         "the body is empty where JSON was expected" CHECK_URL_AND_FORMAT);
    document->root = json_parse_for(document->decoding, document->text, &document->arena, &fault);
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
