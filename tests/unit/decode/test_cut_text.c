/* CSV and XML give the same records in parts as they do whole. */
#include "sample.h"

#include <stdlib.h>

struct outcome {
    struct buffer records, next;
    int64_t count;
    unsigned said;
    int parts;
    size_t largest_part;
};

static void outcome_done(struct outcome *outcome)
{
    buffer_done(&outcome->records);
    buffer_done(&outcome->next);
}

static bool take_record(void *context, const struct record *record, struct error *err)
{
    struct outcome *outcome = context;

    (void)err;
    json_write(&outcome->records, record->flaw ? record->whole : record->fields);
    outcome->count++;
    return true;
}

static void read_part(const struct decoding *decoding, struct text text, struct cut *cut,
                      struct outcome *outcome)
{
    AUTO(response_done) struct response response = {.status = 200, .url = "http://site.test/"};
    struct part_place place = {outcome->parts++ > 0, cut->end > 0,
                               .records_before = outcome->count};
    struct error err;

    buffer_add(&response.body, (struct text){text.data, cut->end ? cut->end : text.length});
    buffer_add(&response.body, buffer_text(&cut->closing));
    outcome->largest_part = MAX(outcome->largest_part, response.body.length);

    AUTO(document_free_at)
    struct document *document = document_open_part(decoding, &response, place);

    ck_assert_msg(document_records(document, take_record, outcome, &err), "%s", err.message);
    if (!place.continues)
        json_write(&outcome->next, document_pick(document, "next"));
    while (oddity_next(document, &outcome->said))
        continue;
}

static void read_in_parts(const struct decoding *decoding, struct text body, size_t step,
                          struct outcome *outcome)
{
    AUTO(buffer_done) struct buffer held = {0};

    while (body.length > 0) {
        AUTO(cut_done) struct cut cut = {0};
        struct text piece = {body.data, MIN(step, body.length)};

        buffer_add(&held, piece);
        body = text_after(body, piece.length);
        if (body.length == 0 || !cut_find(decoding, buffer_text(&held), outcome->parts > 0, &cut))
            continue;
        read_part(decoding, buffer_text(&held), &cut, outcome);
        buffer_add(&cut.opening, text_after(buffer_text(&held), cut.end));
        buffer_truncate(&held, 0);
        buffer_add(&held, buffer_text(&cut.opening));
    }
    read_part(decoding, buffer_text(&held), &(struct cut){0}, outcome);
}

static const struct layout {
    enum format format;
    bool held_whole;
    const char *records, *head, *tail;
    const char *pieces[6]; /* the body has these in a random order */
} layouts[] = {
    {FORMAT_CSV,
     .records = "$",
     .head = "Title\r\n\r\na;b\r\n",
     ";\r\nSource: us;\r\n",
     {"x;y\r\n", "z;\r\n", "\r\n"}},
    {FORMAT_CSV, .records = "$", .head = "a,b\r", "Total,x", {"x,y\r", "p,q,r\r", "a,b\r"}},
    {FORMAT_CSV,
     .records = "$",
     .head = "\"a\n\",b\n",
     "",
     {"\"x\n\"\"\n\",y\n", "5\" disk,y\n", "x, \"a,\nb\" \n", "\"\",\"\"\"\"\n", "x,y\n"}},
    {FORMAT_CSV,
     .records = "$",
     .head = "a\tb\tc\n",
     "",
     {"x\t\"y\tz\n", "x\ty\"\tz\n", "x\t\"y\ny\"\tz\n", "x\ty\tz\n"}},
    {FORMAT_XML,
     .records = "xpath://i",
     .head =
         "<?xml version='1.0'?><!DOCTYPE r [<!ELEMENT r ANY>]><r xml:base='/b/'><next>n</next><l>",
     "</l></r>",
     {"<i a='>'>x</i>\n", "<i><i>y</i><![CDATA[</i><i>]]></i>", "<i href='z'/>", "<!-- <i> -->",
      "<o>x</o>"}},
    {FORMAT_XML,
     .records = "xpath:/r/*/p:i[@a='x']",
     .head = "<r xmlns:p='urn:p'><g>",
     "</g><next>n</next></r> x",
     {"<p:i a='x'>&nbsp;</p:i>", "<p:i a='y'/>", "</g><g xml:base='/c/'>",
      "<p:i a='x' href='z'/>"}},
    {FORMAT_XML, .records = "xpath:/*/*", .head = "<r>", "</r>", {"<r>x</r>", "<b>y</b>"}},
    {FORMAT_XML,
     .records = "css:l > i.x",
     .head = "<r><l>",
     "</l></r>",
     {"<i class='x'>x</i>", "<i>y</i>"}},
    {FORMAT_XML,
     .records = "$.l.i[*]",
     .head = "<r><l>",
     "</l><next>n</next></r>",
     {"<i>x</i>", "<i>y</i>"}},
    {FORMAT_XML,
     .records = "xpath://i[position() > 1]",
     .head = "<r>",
     "</r>",
     {"<i>x</i>"},
     .held_whole = true},
    {FORMAT_XML,
     .records = "xpath://g/i[1]",
     .head = "<r>",
     "</r>",
     {"<g><i>x</i><i>y</i></g>"},
     .held_whole = true},
    {FORMAT_XML,
     .records = "xpath://i[../z]",
     .head = "<r>",
     "<z/></r>",
     {"<i>x</i>"},
     .held_whole = true},
    {FORMAT_XML, .records = "css:i + i", .head = "<r>", "</r>", {"<i>x</i>"}, .held_whole = true},
};

START_TEST(parts_give_what_the_whole_gives)
{
    const struct layout *layout = &layouts[_i];
    AUTO(arena_done) struct arena arena = {0};
    AUTO(buffer_done) struct buffer body = {0};
    AUTO(outcome_done) struct outcome whole = {0};
    struct decoding decoding = {layout->format, .records = compile(&arena, layout->records),
                                .header_row = layout->format == FORMAT_CSV};
    unsigned seed = 1;

    buffer_add_string(&body, layout->head);
    while (body.length < 80000) {
        const char *piece = layout->pieces[(size_t)rand_r(&seed) % COUNT_OF(layout->pieces)];

        buffer_add_string(&body, piece ? piece : layout->pieces[0]);
    }
    buffer_add_string(&body, layout->tail);
    read_in_parts(&decoding, buffer_text(&body), SIZE_MAX, &whole);
    ck_assert_int_gt(whole.count, 100);
    for (size_t step = 331; step < 20000; step *= 3) {
        AUTO(outcome_done) struct outcome parts = {0};

        read_in_parts(&decoding, buffer_text(&body), step, &parts);
        ck_assert(text_equal(buffer_text(&parts.records), buffer_text(&whole.records)));
        ck_assert_str_eq(buffer_string(&parts.next), buffer_string(&whole.next));
        ck_assert_uint_eq(parts.said, whole.said);
        ck_assert_int_eq(parts.parts == 1, layout->held_whole);
        ck_assert(layout->held_whole || parts.largest_part < 2 * step + 20000);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, parts_give_what_the_whole_gives, 0, COUNT_OF(layouts));
}
