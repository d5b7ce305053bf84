#include "base/common.h"
#include "base/spelling.h"
#include "unit.h"

static const struct {
    const char *wanted, *nearest;
    bool close;
} cases[] = {
    {"kye", "key", true},           {"URL", "url", true},
    {"parameters", "params", true}, {"pagination", "paginate", true},
    {"header", "headers", true},    {"zzzz", "url", false},
};

START_TEST(finds_the_nearest_name)
{
    static const char *const names[] = {"url", "params", "headers", "key", "paginate"};
    struct spelling spelling = {.wanted = cases[_i].wanted};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        spelling_offer(&spelling, names[i]);
    ck_assert_str_eq(spelling.best, cases[_i].nearest);
    ck_assert(spelling_is_close(&spelling) == cases[_i].close);
}

START_TEST(keeps_the_runners_up_in_order)
{
    static const char *const names[] = {"xyz", "ayz", "abx", "axz", "aby", "xxx"};
    struct spelling spelling = {.wanted = "abc"};

    spelling_offer(&spelling, names[0]);
    ck_assert_ptr_null(spelling.runners_up[0].name);
    for (size_t i = 1; i < COUNT_OF(names); i++)
        spelling_offer(&spelling, names[i]);
    ck_assert_str_eq(spelling.best, "abx");
    ck_assert_str_eq(spelling.runners_up[0].name, "aby");
    ck_assert_str_eq(spelling.runners_up[1].name, "ayz");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, keeps_the_runners_up_in_order);
    tcase_add_loop_test(tests, finds_the_nearest_name, 0, COUNT_OF(cases));
}
