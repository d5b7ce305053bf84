#include "support.h"

static const char document[] = "{`a`: {`b`: [10, 20, {`c`: 30}]}, `x.y`: 1, `x`: {`y`: 2, `z`: 3},"
                               " `twice`: 1, `twice`: 2, `none`: [ ], `it's`: 4, `$id`: 5,"
                               " `rows`: [{`n`: [1, 2]}, {`m`: 0}, {`n`: [3]}]}";

static const char *const picks[][2] = {
    {"$.a.b[0]", "10"},
    {"$.a.b[-1].c", "30"},
    {"$.a.b[-3]", "10"},
    {"$.a.b[-4]", "absent"},
    {"$.a.b[3]", "absent"},
    {"$.a[0]", "absent"},
    {"$['x.y']", "1"},
    {"x.y", "1"},
    {"x.z", "3"},
    {"$.twice", "2"},
    {"$[ 'it\\'s' ]", "4"},
    {"$id", "5"},
    {"$.A", "absent"},
    {"$.x.*", "[2,3]"},
    {"$.rows[*].n[*]", "[1,2,3]"},
    {"$.rows[*].m", "[0]"},
    {"$.rows[*].q", "absent"},
    {"$.none[*].id", "[]"},
    {"$.gone[*]", "absent"},
    {"$.twice[*]", "absent"},
};

START_TEST(picks_the_same_however_far_the_document_is_built)
{
    const struct selector *path = selector_compile(&arena, picks[_i][0], &err);

    ck_assert_msg(path, "%s", err.message);
    for (int levels = 0; levels < 5; levels++)
        assert_json(selector_apply(path, parsed(document, levels), &arena), picks[_i][1]);
}

START_TEST(picks_from_a_large_folded_array)
{
    AUTO(buffer_done) struct buffer json = {0};

    for (int i = 0; i < 5000; i++)
        buffer_printf(&json, "%c{`id`: %d}", i ? ',' : '[', i);
    buffer_add_char(&json, ']');

    const struct value *root = parsed(json.data, 0);

    assert_json(selector_apply(selector_compile(&arena, "$[-1].id", &err), root, &arena), "4999");
    assert_json(selector_apply(selector_compile(&arena, "$[-2].id", &err), root, &arena), "4998");
    assert_json(selector_apply(selector_compile(&arena, "$[7]", &err), root, &arena), "{`id`:7}");
    assert_json(selector_apply(selector_compile(&arena, "$[5000]", &err), root, &arena), "absent");
}

static const char *const wrong[] = {"",
                                    "$.",
                                    "$..-",
                                    "$[",
                                    "$['a",
                                    "$['a\\",
                                    "$[1:a]",
                                    "$[?(@.a]",
                                    "sql:",
                                    "sql: secret('A')",
                                    "parent:",
                                    "record:size",
                                    "response:parent:a",
                                    "header:",
                                    "header:A B",
                                    "xpath:a[",
                                    "css:"};

START_TEST(refuses_a_wrong_selector)
{
    ck_assert_msg(!selector_compile(&arena, wrong[_i], &err), "%s", wrong[_i]);
    ck_assert_int_eq(err.status, PAWL_BAD_CONFIG);
}

static const struct {
    const char *tests, *picked;
    bool holds;
} conditions[] = {
    {"", "1", true},
    {"", "`no`", true},
    {"", "[0]", true},
    {"", "0.0", false},
    {"", "`False`", false},
    {"", "{ }", false},
    {"", NULL, false},
    {",`equals`: 0", "`0`", true},
    {",`equals`: `true`", "true", true},
    {",`equals`: 1.0", "1", true},
    {",`equals`: 9007199254740993", "9007199254740992", false},
    {",`equals`: `1.0`", "`1`", false},
    {",`equals`: 7", "`007`", false},
    {",`equals`: false", "0", false},
    {",`equals`: null", "null", true},
    {",`equals`: null", "`null`", false},
    {",`equals`: {`a`: [1], `b`: 2}", "{`b`: 2, `a`: [1]}", true},
    {",`equals`: [1, 2]", "[1]", false},
    {",`not_equals`: 0", "-1", true},
    {",`not_equals`: 0", NULL, false},
    {",`in`: [1, `b`]", "`b`", true},
    {",`in`: [1, `b`]", "2", false},
    {",`contains`: `limit`", "`rate limited`", true},
    {",`contains`: 2", "[1, 2]", true},
    {",`contains`: `a`", "[`ab`]", false},
    {",`contains`: `a`", "{`a`: null}", true},
    {",`exists`: true", "false", true},
    {",`exists`: true", "null", false},
    {",`exists`: false", NULL, true},
    {",`exists`: true, `not_equals`: 0", "0", false},
    {",`status`: `2xx`", "1", true},
    {",`status`: [400, 404]", "1", false},
};

static struct pawl_job *job_with_rule(const char *path, const char *tests)
{
    return loaded("job.json", arena_printf(&arena,
                                           "{`tables`: {`t`: {`url`: `http://h`, `key`: `id`,"
                                           "`rules`: {`when`: {`path`: `%s` %s}, `then`: `end`}}}}",
                                           path, tests));
}

START_TEST(a_condition_holds_as_documented)
{
    AUTO(pawl_job_free_at) struct pawl_job *job = job_with_rule("a", conditions[_i].tests);
    const char *picked = conditions[_i].picked;

    for (int levels = 0; levels < 3; levels++)
        ck_assert(condition_holds(&job->tables->rules->when, 200,
                                  picked ? parsed(picked, levels) : NULL) == conditions[_i].holds);
}

START_TEST(one_of_several_matches_will_do)
{
    AUTO(pawl_job_free_at) struct pawl_job *job = job_with_rule("$.e[*].code", ",`equals`: 7");

    ck_assert(condition_holds(&job->tables->rules->when, 200, parsed("[1, 7]", 1)));
    ck_assert(!condition_holds(&job->tables->rules->when, 200, parsed("[]", 1)));
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, picks_the_same_however_far_the_document_is_built, 0,
                        COUNT_OF(picks));
    tcase_add_test(tests, picks_from_a_large_folded_array);
    tcase_add_loop_test(tests, refuses_a_wrong_selector, 0, COUNT_OF(wrong));
    tcase_add_loop_test(tests, a_condition_holds_as_documented, 0, COUNT_OF(conditions));
    tcase_add_test(tests, one_of_several_matches_will_do);
}
