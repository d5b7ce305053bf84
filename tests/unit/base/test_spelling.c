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

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, finds_the_nearest_name, 0, COUNT_OF(cases));
}
