#include "decode/link_header.h"
#include "unit.h"

static const char *const CASES[][2] = {
    {"<a>; rel=\"next\"", "a"},
    {"<a>;rel=next", "a"},
    {"<a>; REL = \"NEXT\"", "a"},
    {"<a>; rel='next'", "a"},
    {"<a>; rel=\"prev\", <b?x=1,2;3>; rel=\"last next\"", "b?x=1,2;3"},
    {"<a>; title=\"x, <y>; rel=next \\\" \"; rel=prev, <b>; rel=next", "b"},
    {"<a>; crossorigin; rel=next", "a"},
    {"<a>; rel=next; anchor=\"#comments\", <b>; rel=next", "b"},
    {"a; rel=prev, b?x=1,2; rel=\"next\"", "b?x=1,2"},
    {"junk, <a>; rel=\"prev\" <b>; rel=next", "b"},
    {"<a>; rel=prev; rel=next", NULL},
    {"<a>; rel=\"next-archive\"", NULL},
    {"<a; rel=next", NULL},
    {"<a>; rel=\"\\", NULL},
    {"", NULL},
};

START_TEST(the_next_link_is_found)
{
    struct text target = {0};
    bool found = link_header_next(text_of(CASES[_i][0]), &target);

    ck_assert_msg(CASES[_i][1] ? found && text_is(target, CASES[_i][1]) : !found, "%s",
                  CASES[_i][0]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_next_link_is_found, 0, COUNT_OF(CASES));
}
