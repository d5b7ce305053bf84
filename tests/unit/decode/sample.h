/* Decodes a body the way the engine does, and gives the outcome as text to compare. */
#pragma once

#include "base/json.h"
#include "decode/document.h"
#include "decode/oddity.h"
#include "unit.h"

struct sample {
    enum format format;
    const char *body;
    const char *expected; /* JSON with ' for ", or "!" and a part of the error's message */
    const char *warning;  /* a part of its warnings; without this, it must have none */
    const char *records;  /* "$" if not given */
    const char *column;   /* if given, what it selects in each record stands for that record */
    const char *select;   /* if given, the outcome is what it selects in the response */
    const struct value *(*ask)(struct document *document); /* or what this gives */
    const char *type, *encoding;
    const char *fields[4];
    bool header, empty;
    char delimiter;
    int status;
    size_t length; /* for a body with NULs in it */
};

struct collector {
    const struct selector *column;
    struct buffer *out;
};

static inline const struct selector *compile(struct arena *arena, const char *source)
{
    struct error err;
    const struct selector *selector = source ? selector_compile(arena, source, &err) : NULL;

    ck_assert_msg(selector || !source, "%s", err.message);
    return selector;
}

static inline bool collect(void *context, const struct record *record, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    struct collector *collector = context;

    if (record->flaw)
        return error_set(err, PAWL_BAD_DATA, "%s", record->flaw);
    if (record->doubt)
        oddity_note(record->document, ODDITY_DOUBTFUL_ROW, "%s. It is kept", record->doubt);
    if (collector->out->length > 0)
        buffer_add_char(collector->out, ' ');
    json_write(collector->out, collector->column ? record_select(record, collector->column, &arena)
                                                 : record->fields);
    return true;
}

static inline void check_warnings(const struct sample *sample, const struct document *document)
{
    AUTO(buffer_done) struct buffer all = {0};
    unsigned said = 0;

    for (const char *warning; (warning = oddity_next(document, &said));)
        buffer_printf(&all, "%s\n", warning);
    ck_assert_msg(sample->warning ? !!strstr(buffer_string(&all), sample->warning) : !all.length,
                  "from %.200s\nthe warnings are: %s", sample->body, buffer_string(&all));
}

static inline void decode(const struct sample *sample, struct buffer *out)
{
    static const struct condition always = {0};
    AUTO(arena_done) struct arena arena = {0};
    AUTO(response_done)
    struct response response = {.status = sample->status ? sample->status : 200,
                                .url = "http://site.test/a/b?c"};
    struct decoding decoding = {
        .format = sample->format,
        .encoding = sample->encoding,
        .delimiter = sample->delimiter,
        .records = compile(&arena, sample->records ? sample->records : "$"),
        .empty = sample->empty ? &always : NULL,
        .fields = {sample->fields, 0},
        .header_row = sample->header || (sample->format == FORMAT_CSV && !sample->fields[0]),
    };
    struct collector collector = {compile(&arena, sample->column), out};
    struct error err;

    while (sample->fields[decoding.fields.count])
        decoding.fields.count++;
    buffer_add(&response.body, sample->length ? (struct text){sample->body, sample->length}
                                              : text_of(sample->body));
    if (sample->type)
        response_add_header(&response, TEXT("Content-Type"), text_of(sample->type));

    AUTO(document_free_at) struct document *document = document_open(&decoding, &response);

    if (sample->select)
        json_write(out, document_select(document, compile(&arena, sample->select)));
    if (sample->ask)
        json_write(out, sample->ask(document));
    if (!document_check(document, &err) ||
        (!sample->select && !sample->ask &&
         !document_records(document, collect, &collector, &err))) {
        buffer_truncate(out, 0);
        buffer_printf(out, "!%s", err.message);
    } else if (sample->expected) {
        check_warnings(sample, document);
    }
}

static inline void check_sample(const struct sample *sample)
{
    AUTO(buffer_done) struct buffer out = {0};

    decode(sample, &out);
    for (char *c = out.data; c && *c; c++)
        *c = (char)(*c == '"' ? '\'' : *c);

    const char *got = buffer_string(&out);
    bool right = sample->expected[0] == '!' ? got[0] == '!' && strstr(got, sample->expected + 1)
                                            : strcmp(got, sample->expected) == 0;

    ck_assert_msg(right, "from %.200s\nexpected %.600s\n but got %.600s", sample->body,
                  sample->expected, got);
}

/* Defines a test for each row of a table of samples, and adds them. */
#define SAMPLE_TEST(samples) \
    START_TEST(samples##_decode_as_expected) \
    { \
        check_sample(&(samples)[_i]); \
    } \
    END_TEST
#define ADD_SAMPLES(tests, samples) \
    tcase_add_loop_test(tests, samples##_decode_as_expected, 0, COUNT_OF(samples))
