#include "base/json.h"
#include "unit.h"

#include <stdlib.h>

static struct arena arena;
static struct error err;

static void release(void)
{
    arena_done(&arena);
}

static const struct value *parse(const char *json, int levels)
{
    return json_parse(&arena, text_of(json), levels, &err);
}

START_TEST(numbers_keep_their_spelling)
{
    const char *json = "[9007199254740993,0.30000000000000004,1e999,-0,1.50,"
                       "1234567890123456789012345678901234567890123456789012345678901234567890]";

    for (int levels = 0; levels < 2; levels++)
        ck_assert_str_eq(json_print(&arena, parse(json, levels)).data, json);
    ck_assert_str_eq(parse(json, 1)->child->text.data, "9007199254740993");
}
END_TEST

START_TEST(a_number_with_leading_zeros_is_kept_as_text)
{
    const struct value *value = parse("[007]", 1)->child;

    ck_assert_int_eq(value->type, VALUE_STRING);
    ck_assert_str_eq(value->text.data, "007");
}
END_TEST

START_TEST(an_escaped_nul_does_not_end_a_string_or_a_name)
{
    const struct value *member = parse("{\"a\\u0000b\": \"c\\u0000\\n\\\\u0000\"}", 1)->child;

    ck_assert(text_equal(member->name, TEXT("a\0b")));
    ck_assert(text_equal(member->text, TEXT("c\0\n\\u0000")));
    ck_assert(!member->lossy);
}
END_TEST

START_TEST(a_lone_surrogate_is_replaced_and_noted)
{
    const struct value *list = parse("[\"a\\ud800b\", \"\\ud83d\\ude00\", [\"\\udc00\"]]", 1);

    ck_assert_str_eq(list->child->text.data, "a\uFFFDb");
    ck_assert(list->child->lossy);
    ck_assert_str_eq(list->child->next->text.data, "\U0001F600");
    ck_assert(!list->child->next->lossy);
    ck_assert_str_eq(json_print(&arena, list->last_child).data, "[\"\\udc00\"]");
}
END_TEST

START_TEST(a_name_like_the_one_before_is_still_read_as_written)
{
    const struct value *list = parse("[{\"a\\\"\":1,\"id\":2},{\"a\":\"\\\":3\",\"idx\":4}]", 2);

    ck_assert_str_eq(value_member(list->last_child, "a")->text.data, "\":3");
    ck_assert_str_eq(value_member(list->last_child, "idx")->text.data, "4");
}
END_TEST

static const char *const INVALID[][2] = {
    {"", "ends early at line 1, column 1"},
    {"{\"a\": [1, 2", "ends early"},
    {"404 Not Found", "more text after the end at line 1, column 5"},
    {"{}\n{}", "more text after the end at line 2, column 1"},
    {"[1,]", "invalid JSON at line 1, column 4"},
    {"{\"a\":1,}", "invalid JSON"},
    {"[[\"\\uZZZZ\"]]", "invalid JSON"},
    {"[[\"\\x\"]]", "invalid JSON"},
    {"[nul]", "invalid JSON"},
    {"[NaNs]", "invalid JSON"},
    {"[-]", "invalid JSON"},
    {"[1e]", "invalid JSON"},
    {"<html>", "invalid JSON at line 1, column 1"},
};

START_TEST(what_is_not_json_is_refused_at_any_level)
{
    for (int levels = 0; levels < 4; levels++) {
        ck_assert_ptr_null(parse(INVALID[_i][0], levels));
        ck_assert_msg(strstr(err.message, INVALID[_i][1]), "%s: %s", INVALID[_i][0], err.message);
    }
}
END_TEST

static const char *nested(size_t depth)
{
    char *json = ARENA_NEW(&arena, char, depth * 2 + 1);

    memset(json, '[', depth);
    memset(json + depth, ']', depth);
    return json;
}

START_TEST(nesting_has_a_limit)
{
    ck_assert_ptr_nonnull(parse(nested(JSON_MAX_DEPTH), 0));
    ck_assert_ptr_nonnull(parse(nested(JSON_MAX_DEPTH), JSON_WHOLE));
    ck_assert_ptr_null(parse(nested(1000000), 0));
    ck_assert_ptr_nonnull(strstr(err.message, "limit of 1000 levels"));
}
END_TEST

START_TEST(a_folded_array_larger_than_the_window_gives_every_child)
{
    AUTO(buffer_done) struct buffer json = {0};
    AUTO(arena_done) struct arena scratch = {0};
    int64_t count = 0;

    for (int i = 0; i < 50000; i++)
        buffer_printf(&json, "%s{\"n\": %d}\r\n", i ? "," : "[", i);
    buffer_add_char(&json, ']');

    struct json_children children = json_children(parse(json.data, 0));

    for (const struct value *child; (child = json_next(&children, &scratch, 1)); count++) {
        int64_t n = -1;

        if (!value_to_integer(value_member(child, "n"), &n) || n != count)
            ck_abort_msg("child %lld is wrong", (long long)count);
        arena_clear(&scratch);
    }
    ck_assert_int_eq(count, 50000);
}
END_TEST

static struct text random_text(unsigned *seed)
{
    static const struct text pieces[] = {{"a", 1},  {"\"", 1}, {"\\", 1}, {"\0", 1},    {" ", 1},
                                         {"\n", 1}, {"é", 2},  {"]", 1},  {"u0000", 5}, {",", 1}};
    AUTO(buffer_done) struct buffer text = {0};

    for (int count = rand_r(seed) % 5; count > 0; count--)
        buffer_add(&text, pieces[rand_r(seed) % COUNT_OF(pieces)]);
    return arena_copy(&arena, buffer_text(&text));
}

static struct value *random_value(unsigned *seed, int depth)
{
    enum value_type type = rand_r(seed) % (depth > 0 ? VALUE_OBJECT + 1 : VALUE_ARRAY);

    if (type == VALUE_STRING)
        return value_string(&arena, random_text(seed));
    if (type == VALUE_NUMBER)
        return value_real(&arena, (rand_r(seed) - RAND_MAX / 2.0) / (1 + rand_r(seed) % 1000));

    struct value *value = value_new(&arena, type);

    for (int count = value_is_container(value) ? rand_r(seed) % 5 : 0; count > 0; count--) {
        value_append(value, random_value(seed, depth - 1));
        if (type == VALUE_OBJECT)
            value->last_child->name = random_text(seed);
    }
    return value;
}

static bool same(const struct value *built, const struct value *parsed)
{
    struct json_children children = json_children(parsed);

    if (!parsed || built->type != parsed->type || !text_equal(built->name, parsed->name) ||
        !text_equal(built->text, parsed->text))
        return false;
    VALUE_FOR_EACH(child, built) {
        if (!same(child, json_next(&children, &arena, 0)))
            return false;
    }
    return !json_next(&children, &arena, 0);
}

START_TEST(any_value_comes_back_from_its_text_however_far_it_is_built)
{
    for (unsigned round = 1; round <= 2000; round++) {
        unsigned seed = round;
        const struct value *value = random_value(&seed, 4);
        const char *json = json_print(&arena, value).data;
        const struct value *parsed = parse(json, (int)(round % 5));

        ck_assert_msg(same(value, parsed), "%s", json);
        ck_assert_str_eq(json_print(&arena, parsed).data, json);
    }
}
END_TEST

START_TEST(white_space_goes_but_not_from_strings)
{
    const struct value *value = parse("{ \"a b\" : [ \"c\\\\\" , \" \\\" \" ]\r\n}", 0);

    ck_assert_str_eq(json_print(&arena, value).data, "{\"a b\":[\"c\\\\\",\" \\\" \"]}");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_test(tests, numbers_keep_their_spelling);
    tcase_add_test(tests, a_number_with_leading_zeros_is_kept_as_text);
    tcase_add_test(tests, an_escaped_nul_does_not_end_a_string_or_a_name);
    tcase_add_test(tests, a_lone_surrogate_is_replaced_and_noted);
    tcase_add_test(tests, a_name_like_the_one_before_is_still_read_as_written);
    tcase_add_loop_test(tests, what_is_not_json_is_refused_at_any_level, 0, COUNT_OF(INVALID));
    tcase_add_test(tests, nesting_has_a_limit);
    tcase_add_test(tests, a_folded_array_larger_than_the_window_gives_every_child);
    tcase_add_test(tests, any_value_comes_back_from_its_text_however_far_it_is_built);
    tcase_add_test(tests, white_space_goes_but_not_from_strings);
}
