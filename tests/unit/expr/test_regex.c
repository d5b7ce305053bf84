#include "expr/regex.h"
#include "support.h"

static const char *const finds[][3] = {
    {"\\d+", "ab 12 34", "12"},
    {"id=(\\d+)", "x?id=7&id=8", "7"},
    {"a(\\d)|b(\\d)", "b2", "2"},
    {"a(\\d)?", "a", ""},
    {"\\w+", " café!", "café"},
    {"(*CRLF)(?i)^B.", "bé", "bé"},
    {"b+",
     "\xff"
     "abb",
     "bb"},
    {"x", "abc", NULL},
};

START_TEST(the_first_group_or_else_the_whole_match_is_found)
{
    const struct regex *regex = regex_compile(&arena, text_of(finds[_i][0]), &err);
    struct text found;

    ck_assert_msg(regex && regex_find(regex, text_of(finds[_i][1]), &found, &err), "%s",
                  err.message);
    ck_assert_pstr_eq(found.data ? arena_copy(&arena, found).data : NULL, finds[_i][2]);
}

START_TEST(a_bad_pattern_is_refused_with_the_reason)
{
    ck_assert(!regex_compile(&arena, TEXT("a(b"), &err));
    ck_assert_int_eq(err.status, PAWL_BAD_CONFIG);
    ck_assert_ptr_nonnull(strstr(err.message, "\"a(b\": missing closing parenthesis"));
}

static struct text many_a(size_t length, const char *end)
{
    char *text = memset(arena_bytes(&arena, length + strlen(end) + 1), 'a', length);

    memcpy(text + length, end, strlen(end) + 1);
    return text_of(text);
}

/* The second is quick from each starting point, but has very many. */
static const char *const endless[] = {"^(a+)+$", "(a|b)\\w*\\d"};

START_TEST(a_pattern_that_would_take_hours_is_stopped)
{
    const struct regex *regex = regex_compile(&arena, text_of(endless[_i]), &err);
    struct text found;

    ck_assert(!regex_find(regex, many_a(_i ? 500000 : 60, "!"), &found, &err));
    ck_assert_int_eq(err.status, PAWL_BAD_DATA);
    ck_assert_ptr_nonnull(strstr(err.message, "limit of work"));
}

START_TEST(a_long_text_is_no_reason_to_stop)
{
    struct text found;

    ck_assert(regex_find(regex_compile(&arena, TEXT("^(.*?);"), &err), many_a(8000000, ";"), &found,
                         &err));
    ck_assert_uint_eq(found.length, 8000000);
    ck_assert(regex_find(regex_compile(&arena, TEXT("^((?:a|b)*);"), &err), many_a(50000, ";"),
                         &found, &err));
    ck_assert_uint_eq(found.length, 50000);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_first_group_or_else_the_whole_match_is_found, 0,
                        COUNT_OF(finds));
    tcase_add_test(tests, a_bad_pattern_is_refused_with_the_reason);
    tcase_add_loop_test(tests, a_pattern_that_would_take_hours_is_stopped, 0, COUNT_OF(endless));
    tcase_add_test(tests, a_long_text_is_no_reason_to_stop);
}
