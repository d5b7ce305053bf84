#include "sample.h"

#define JSON .format = FORMAT_JSON, .body =
#define LINES .format = FORMAT_JSONL, .body =

static const struct sample documents[] = {
    {JSON "[{\"a\":1},{\"a\":{\"b\": [1.50]}}]", "{'a':1} {'a':{'b':[1.50]}}"},
    {JSON "{\"a\":1}", "{'a':1}"},
    {JSON "[1,\"x\",[2],null]", "{'value':1} {'value':'x'} {'value':[2]} {'value':null}"},
    {JSON "{\"d\":null}", "", .records = "d"},
    {JSON "{\"d\":[]}", "", .records = "$.d[*]"},
    {JSON "{\"d\":{\"e\":[7]}}", "{'value':7}", .records = "d.e"},
    {JSON "{\"d.e\":[8],\"d\":{\"e\":[7]}}", "{'value':8}", .records = "d.e"},
    {JSON "{\"d\":[{\"e\":7}]}", "{'value':7}", .records = "d[*].e"},
    {JSON "[{},[{\"a\":1}]]", "{'a':1}", .records = "$[-1]"},
    {JSON "{\"x\":{\"a\":1},\"y\":{\"a\":2}}", "{'a':1} {'a':2}", .records = "$.*"},
    {JSON "[{\"n\":{\"a\":1}},{\"n\":null}]", "{'a':1}", .records = "$[*].n"},
    {JSON "[{\"n\":[1,2]},{\"n\":[3]}]", "{'value':1} {'value':2} {'value':3}",
     .records = "$[*].n"},
    {JSON "[{\"n\":[1,2]}]", "{'a':1,'b':2}", .records = "$[*].n", .fields = {"a", "b"}},
    {JSON "[{\"n\":1}]", "!matches nothing", .records = "$[*].m"},
    {JSON "{\"d\":null}", "!matches nothing", .records = "$.d.e"},
    {JSON "{}", "", .records = "d", .empty = true},
    {JSON "[[1,2,3],[4]]", "{'a':1,'b':2,'column_3':3} {'a':4}", .fields = {"a", "b"}},
    {JSON "[[1,2]]", "2", .fields = {"a", "b"}, .column = "$[1]"},
    {JSON "[[\"a\",\"a\",\"a_2\",null],[1,2,3,4]]", "{'a':1,'a_3':2,'a_2':3,'column_4':4}",
     .header = true},
    {JSON "[{\"a\":1}]", "!not an array of names", .header = true},
    {JSON "{\"m\":{\"next\":\"n\"},\"d\":[]}", "'n'", .records = "d", .select = "$.m.next"},
};
SAMPLE_TEST(documents)

static const struct sample others[] = {
    {JSON "", "!empty", .empty = true},
    {JSON "", "", .status = 204},
    {JSON "", "", .status = 205},
    {JSON "oops", "!column 1; check 'url' and 'format'"},
    {JSON "[{\"a\":1}", "!ends early"},
    {JSON "{}\n{}\n", "!'jsonl'"},
    {JSON "\n<!DOCTYPE html><p>", "!captcha"},
    {LINES "{\"a\":1}\r\n\r\n {\"a\":2}\r{\"a\":3}", "{'a':1} {'a':2} {'a':3}"},
    {LINES "", ""},
    {LINES "[\n{}\n]", "!set 'format': 'json'"},
    {LINES "{\"a\":1}\n\n{\"a\":", "!ends early at line 3"},
    {LINES "{}\n{}\0{}\n", "!NUL byte at line 2", .length = 9},
    {LINES "[{\"a\":1},{\"a\":2}]", "{'a':1} {'a':2}"},
    {LINES "[\"a\",\"b\"]\n[1,2]", "{'a':1,'b':2}", .header = true},
    {LINES "{\"d\":[1,2]}\n{\"d\":3}", "{'value':1} {'value':2} {'value':3}", .records = "d"},
    {LINES "{\"d\":1}\n{}", "!line 2: 'records' (d) matches nothing", .records = "d"},
    {LINES "{\"d\":1}\n{}", "{'value':1}", .records = "d", .empty = true},
    {LINES "{\"a\":1}\n{\"a\":2}\n", "2", .select = "$[-1].a"},
    {LINES "{\"a\":1}\n{\"a\":2}\n", "[1,2]", .select = "$[*].a"},
    {LINES "{\"a\":1}\n", "null", .select = "$[-2].a"},
    {LINES "{\"a\":1}\n{\"next\":\"n\"}\n", "'n'", .select = "next"},
    {FORMAT_CSV, "{\"code\":7}", "7", .select = "code", .status = 400},
};
SAMPLE_TEST(others)

START_TEST(large_bodies_give_the_same_records_as_small_ones)
{
    AUTO(buffer_done) struct buffer padded = {0};
    struct sample sample = documents[_i];
    size_t padding = (size_t)2 * 1024 * 1024;

    buffer_add_string(&padded, sample.body);
    memset(buffer_extend(&padded, padding), ' ', padding);
    sample.body = padded.data;
    check_sample(&sample);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_SAMPLES(tests, documents);
    ADD_SAMPLES(tests, others);
    tcase_add_loop_test(tests, large_bodies_give_the_same_records_as_small_ones, 0,
                        COUNT_OF(documents));
}
