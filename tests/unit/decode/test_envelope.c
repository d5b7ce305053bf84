/* What a reply says beside its records, and the nulls that stand in their place. */
#include "sample.h"

#define JSON .format = FORMAT_JSON, .body =
#define XML .format = FORMAT_XML, .body =
#define ERROR_BESIDE(path) .records = (path), .ask = document_error_member
#define NULL_AT(path) .records = (path), .ask = ask_if_null

static const struct sample errors[] = {
    {JSON "{\"items\":null,\"error\":\"timeout\"}", "'timeout'", ERROR_BESIDE("items")},
    {JSON "{\"d\":[],\"Errors\":[{\"code\":7}]}", "[{'code':7}]", ERROR_BESIDE("$.d[*]")},
    {JSON "{\"d\":[],\"error\":false,\"error_code\":7}", "7", ERROR_BESIDE("d")},
    {JSON "{\"d\":[],\"error\":null,\"errors\":[ ],\"errcode\":0,\"errmsg\":\"ok\",\"err\":\"\"}",
     "null", ERROR_BESIDE("d")},
    {JSON "{\"d\":[{\"error\":\"x\"}]}", "null", ERROR_BESIDE("d")},
    {JSON "{\"error\":\"x\"}", "null", ERROR_BESIDE("$")},
    {JSON "{\"errors\":{\"list\":[1]}}", "null", ERROR_BESIDE("errors.list")},
    {JSON "{\"error\":\"no results\"}", "null", ERROR_BESIDE("d"), .empty = true},
    {XML "<r><error code='x'>busy</error><list/></r>", "'busy'", ERROR_BESIDE("xpath://item")},
    {XML "<r><Error><Code>7</Code></Error></r>", "{'Code':'7'}", ERROR_BESIDE("xpath://item")},
    {XML "<r><error>a</error><error>b</error></r>", "['a']", ERROR_BESIDE("xpath://item")},
    {XML "<r><errors/><error>0</error></r>", "null", ERROR_BESIDE("xpath://item")},
    {XML "<r><error>a</error></r>", "null", ERROR_BESIDE("xpath://error")},
    {XML "<r><errors><e>a</e></errors></r>", "null", ERROR_BESIDE("xpath://e")},
    {XML "<r><error>a</error></r>", "null", ERROR_BESIDE("xpath:/r")},
};
SAMPLE_TEST(errors)

static const struct value *ask_if_null(struct document *document)
{
    static const struct value yes = {VALUE_TRUE, .text = {"true", 4}};
    static const struct value no = {VALUE_FALSE, .text = {"false", 5}};

    return document_records_are_null(document) ? &yes : &no;
}

static const struct sample nulls[] = {
    {JSON "{\"d\":null}", "true", NULL_AT("d")},
    {JSON "null", "true", NULL_AT("$")},
    {JSON "[{\"d\":null},{\"d\":null}]", "true", NULL_AT("$[*].d")},
    {JSON "[{\"d\":null},{\"d\":[]}]", "false", NULL_AT("$[*].d")},
    {JSON "[{\"d\":null},{\"d\":{}}]", "false", NULL_AT("$[*].d")},
    {JSON "{\"d\":[]}", "false", NULL_AT("d")},
    {JSON "{\"d\":[null]}", "false", NULL_AT("d")},
    {JSON "{}", "false", NULL_AT("d")},
    {JSON "{\"d\":null}", "false", NULL_AT("d"), .empty = true},
    {JSON "", "false", NULL_AT("d"), .status = 204},
    {FORMAT_JSONL, "{\"d\":null}\n", "true", NULL_AT("d")},
};
SAMPLE_TEST(nulls)

static const struct {
    const char *record, *path;
    bool meets_null;
} PATHS[] = {
    {"{\"owner\":null}", "$.owner.name", true},
    {"{\"owner\":null}", "owner.name", true},
    {"{\"a\":[{\"b\":null}]}", "$.a[0].b.c.d", true},
    {"{\"tags\":null}", "$.tags[*].name", true},
    {"{\"owner\":null,\"owner.name\":1}", "owner.name", false},
    {"{\"owner\":{\"name\":null}}", "$.owner.name", false},
    {"{\"owner\":{}}", "$.owner.name", false},
    {"{\"owner\":7}", "$.owner.name", false},
    {"{}", "$.owner.name", false},
};

static bool note_whether_null_is_met(void *context, const struct record *record, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    struct collector *collector = context;

    (void)err;
    buffer_add_string(collector->out,
                      record_meets_null(record, collector->column, &arena) ? "yes" : "no");
    return true;
}

START_TEST(a_path_meets_null_only_on_its_way)
{
    AUTO(arena_done) struct arena arena = {0};
    AUTO(buffer_done) struct buffer out = {0};
    AUTO(response_done) struct response response = {.status = 200};
    struct decoding decoding = {.records = compile(&arena, "$")};
    struct collector collector = {compile(&arena, PATHS[_i].path), &out};
    struct error err;

    buffer_add_string(&response.body, PATHS[_i].record);

    AUTO(document_free_at) struct document *document = document_open(&decoding, &response);

    ck_assert(document_records(document, note_whether_null_is_met, &collector, &err));
    ck_assert_str_eq(buffer_string(&out), PATHS[_i].meets_null ? "yes" : "no");
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_SAMPLES(tests, errors);
    ADD_SAMPLES(tests, nulls);
    tcase_add_loop_test(tests, a_path_meets_null_only_on_its_way, 0, COUNT_OF(PATHS));
}
