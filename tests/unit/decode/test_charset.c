#include "sample.h"

#define STRING(bytes) .format = FORMAT_JSON, .select = "$", .body = "\"" bytes "\""
#define HTML .format = FORMAT_HTML, .select = "css:p", .body =
#define XML .format = FORMAT_XML, .select = "xpath:/p", .body =

static const struct sample texts[] = {
    {STRING("\x80\xE9"), "'€é'", .type = "text/plain; charset=ISO-8859-1"},
    {STRING("\xE9\x46\x80"), "'镕€'", .type = "text/plain;Charset=\"gb2312\""},
    {STRING("\x95\x32\x82\x36"), "'𠀀'", .encoding = "GBK"},
    {STRING("\xB3\x5C\xA1\xFE\x9D\xEF"), "'許／嘅'", .encoding = "big5"},
    {STRING("\x95\x5C\x87\x40~"), "'表①~'", .encoding = "Shift_JIS"},
    {STRING("\x8C\x63"), "'똠'", .encoding = "euc-kr"},
    {STRING("\xE9"), "'й'", .encoding = "windows-1251", .type = "text/plain; charset=utf-8"},
    {STRING("é"), "'é'", .type = "text/plain; charset=binary"},
    {STRING("a\xE9"), "!offset 2 of the body is not valid in UTF-8"},
    {STRING("a\x81\x9D"), "'a\xC2\x81\xC2\x9D'", .encoding = "latin1"},
    {STRING("a\xE9z"),
     "!such as 'windows-1252'. If only a few bytes are damaged, set 'encoding_errors'"},
    {STRING("\xD6\xD0\xCE\xC4"), "!written in, which its publisher should say"},
    {STRING("Zoë"), "'Zoë'", .type = "application/json; charset=ISO-8859-1"},
    {STRING("Zoë"), "'ZoÃ«'", .encoding = "latin1"},
    {STRING("\xED\xA0\x80"), "!offset 1"},
    {STRING(""), "!'encoding': 'klingon' is unknown", .encoding = "klingon"},
    {FORMAT_CSV, "a\n\x95", "!offset 2", .encoding = "shift_jis"},
    {FORMAT_CSV, "PK\3\4\xFF", .expected = "!ZIP"},
    {FORMAT_CSV, "\xEF\xBB\xBFn\né", "{'n':'é'}", .type = "text/csv; charset=latin1"},
    {FORMAT_CSV, "\xFF\xFEn\0\n\0\xE9\0", "{'n':'é'}", .length = 8},
    {FORMAT_CSV, "\xFE\xFF\0n\0\n\0\xE9", "{'n':'é'}", .length = 8, .encoding = "utf-16"},
    {FORMAT_CSV, "n\0\n\0a\0", "!UTF-16", .length = 6},
    {HTML "<p>é", "'é'"},
    {HTML "<!-- <meta charset=big5> --><META CHARSET = 'cp1251'><p>\xE9", "'й'"},
    {HTML "<meta http-equiv=Content-Type content='text/html; charset=gbk'><p>\xD6\xD0", "'中'"},
    {HTML "<meta charset=gbk><p>é", "'é'", .type = "text/html; charset=utf-8"},
    {HTML "<meta charset=utf-16><p>é", "'é'"},
    {XML "<?xml version='1.0' encoding='ISO-8859-1'?><p>\x80</p>", "'€'"},
    {XML "<?xml version='1.0' encoding='UTF-16'?><p>é</p>", "'é'"},
};
SAMPLE_TEST(texts)

START_TEST(long_texts_convert_across_buffer_ends)
{
    AUTO(buffer_done) struct buffer body = {0};
    AUTO(buffer_done) struct buffer expected = {0};

    buffer_add_string(&body, "n\nx");
    buffer_add_string(&expected, "{'n':'x");
    for (int i = 0; i < 100000; i++) {
        buffer_add_string(&body, "\xD6\xD0");
        buffer_add_string(&expected, "中");
    }
    buffer_add_string(&expected, "'}");
    check_sample(&(struct sample){FORMAT_CSV, body.data, expected.data, .encoding = "gbk"});
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_SAMPLES(tests, texts);
    tcase_add_test(tests, long_texts_convert_across_buffer_ends);
}
