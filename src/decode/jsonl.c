/* JSON Lines: "records" applies to each line. */
#include "base/json.h"
#include "decode/format.h"
#include "decode/stream/json_cut.h"

/* Takes the first line off rest. */
static struct text take_line(struct text *rest)
{
    struct text line = {rest->data, strcspn(rest->data, "\r\n")};

    /* A NUL stays in its line, for the parser to report. */
    while (line.length < rest->length && line.data[line.length] == '\0')
        line.length += 1 + strcspn(line.data + line.length + 1, "\r\n");
    *rest = text_after(*rest, line.length);
    *rest = text_after(*rest, text_starts(*rest, "\r\n") ? 2 : rest->length > 0);
    return text_trim(line);
}

static const struct value *parse_line(const struct decoding *decoding, struct text line,
                                      struct arena *arena, struct json_fault *fault)
{
    if (selector_is_whole(decoding->records) && line.data[0] == '{')
        return json_try_parse(arena, line, 1 + decoding->list_levels, fault);
    return json_parse_for(decoding, line, arena, fault);
}

static bool send_line(struct record_output *output, const struct value *line, struct arena *arena,
                      struct error *err)
{
    const struct decoding *decoding = output->document->decoding;
    const struct condition *empty = decoding->empty;

    if (selector_is_whole(decoding->records) && (output->wants_header || output->names.count > 0))
        return record_output_send(output, line, err);
    output->matched = false;
    if (!json_send_records(output, line, err))
        return false;
    if (output->matched ||
        (empty &&
         record_holds(&(struct record){.fields = line, .whole = line, .document = output->document},
                      empty, arena)))
        return true;
    return error_set(err, PAWL_BAD_DATA,
                     "\"records\" (%s) matches nothing; if some lines have none, say which with "
                     "\"empty\"",
                     decoding->records->source);
}

static bool report_line(struct text line, size_t number, struct json_fault fault, struct error *err)
{
    const char *advice =
        text_is(line, "[") || text_is(line, "{")
            ? "; this is one JSON value over many lines, so set \"format\": \"json\""
            : "; each line must be one whole JSON value";

    fault.line = number; /* the parser saw only this line */
    return json_fault_report(&fault, document_advice(line, advice), err);
}

static bool send_jsonl(struct record_output *output, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    struct text rest = output->document->text;

    for (size_t number = 1 + (size_t)output->document->part.lines_before; rest.length > 0;
         number++) {
        struct text text = take_line(&rest);

        if (text.length == 0)
            continue;

        struct json_fault fault = {0};
        const struct value *line = parse_line(output->document->decoding, text, &arena, &fault);

        if (!line)
            return report_line(text, number, fault, err);
        if (!send_line(output, line, &arena, err))
            return err->status == PAWL_BAD_DATA && error_wrap(err, "line %zu", number);
        arena_clear(&arena);
    }
    output->matched = true;
    return true;
}

const struct value *jsonl_last_line(struct document *document)
{
    struct text text = text_trim(document->text);
    const char *newline = memrchr(text.data, '\n', text.length);
    struct error ignored; /* reading the records reports it */

    if (!document->root)
        document->root =
            json_parse(&document->arena,
                       text_after(text, newline ? (size_t)(newline - text.data) : 0), 0, &ignored);
    return document->root;
}

/* A name looks in the last line. */
static const struct value *select_jsonl(struct document *document, const struct selector *selector)
{
    if (selector->step_count == 0 || selector->steps[0].kind != STEP_NAME)
        return document_select_rows(document, selector);
    return selector_apply(selector, jsonl_last_line(document), &document->arena);
}

const struct decoder jsonl_decoder = {
    .select = select_jsonl,
    .records = send_jsonl,
    .cut = jsonl_cut,
    .accept = "application/x-ndjson, application/jsonl, */*;q=0.8",
    .unclosed = BODY_UNPROVEN,
};
