/* Damaged bodies give records or an error: never a crash, and never text that is not UTF-8. */
#include "sample.h"

#include <stdlib.h>
#include <unistr.h>

static const struct sample originals[] = {
    {.format = FORMAT_JSON,
     .body = "{\"d\":[[\"a\",\"a\"],[1,{\"é\":[null]}]]}",
     .records = "$.d[*]",
     .header = true},
    {.format = FORMAT_JSONL, .body = "{\"a\":[1]}\r\n[2]\n\"é\"\n"},
    {.format = FORMAT_CSV, .body = "sep=;\nTitle\n\na;b;\n1;\"x\"\"\né\"\n2\n"},
    {.format = FORMAT_XML,
     .records = "xpath://i|//@a|//namespace::*",
     .body = "<?xml version='1.0' encoding='gbk'?><r xmlns:n='u'><i a='1'>x<n:b "
             "c='&amp;'>é</n:b><b/><![CDATA[y]]></i></r>"},
    {.format = FORMAT_HTML,
     .records = "css:td, p:nth-child(odd), a",
     .body = "<title>é</title><main><base href=/b/><table><form><tr><td><p>a<section><wbr><a "
             "href=c>&#233;</table><script>x</script></html>"},
};

static void damage(const char *original, unsigned *seed, struct buffer *body)
{
    size_t length = strlen(original);

    for (size_t at = 0; at < length; at++) {
        int roll = rand_r(seed) % 120;

        if (roll == 0)
            at = (size_t)rand_r(seed) % length;
        if (roll == 1)
            buffer_add_char(body, (char)rand_r(seed));
        if (roll != 2)
            buffer_add_char(body, original[at]);
    }
}

START_TEST(damaged_bodies_give_valid_text_or_an_error)
{
    unsigned seed = 1;
    int decoded = 0;

    for (int round = 0; round < 3000; round++) {
        AUTO(buffer_done) struct buffer body = {0};
        AUTO(buffer_done) struct buffer out = {0};
        struct sample sample = originals[_i];

        damage(sample.body, &seed, &body);
        sample.body = buffer_string(&body);
        sample.length = body.length;
        decode(&sample, &out);
        ck_assert_msg(!u8_check((const uint8_t *)buffer_string(&out), out.length), "%s",
                      sample.body);
        decoded += buffer_string(&out)[0] == '{';
    }
    ck_assert_int_gt(decoded, 100);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, damaged_bodies_give_valid_text_or_an_error, 0, COUNT_OF(originals));
}
