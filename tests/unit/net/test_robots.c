#include "base/buffer.h"
#include "net/throttle/robots_rules.h"
#include "unit.h"

#define ALL "User-agent: *\n"

static const struct {
    const char *file, *target;
    bool allowed;
} cases[] = {
    {"", "/", true},
    {"Disallow: /", "/", true},
    {ALL "Disallow:", "/", true},
    {ALL "Disallow: /", "/robots.txt", true},
    {"\xEF\xBB\xBFuser-AGENT : * # all\r\n\r\n disallow : /a # b\r", "/ab", false},
    {ALL "Disallow: /a", "/A", true},
    {ALL "Disallow: /a", "/b/a", true},
    {ALL "Disallow: /a\nAllow: /a/b", "/a/b", true},
    {ALL "Allow: /a\nDisallow: /a/b", "/a/b", false},
    {ALL "Allow: /a\nDisallow: /a", "/a", true},
    {ALL "Disallow: /a\nAllow: /a", "/a", true},
    {ALL "Disallow: /*.gif$", "/a.gif.gif", false},
    {ALL "Disallow: /*.gif$", "/a.gif?b", true},
    {ALL "Disallow: /a$", "/a/a", true},
    {ALL "Disallow: /a*a$", "/a", true},
    {ALL "Disallow: *b*c", "/abxc/", false},
    {ALL "Disallow: /é", "/%c3%a9", false},
    {ALL "Disallow: /%7ea", "/~a", false},
    {ALL "Disallow: /a%2Fb", "/a/b", true},
    {ALL "Disallow: /a?b=https://c.d", "/a?b=https%3A%2F%2Fc.d", false},
    {ALL "Disallow: /*filter%5B", "/a?filter[b]=1", false},
    {"User-agent: pawl\nCrawl-delay: 1\nUser-agent: b\nDisallow: /", "/", false},
    {ALL "Disallow: /a%2A%24", "/a*$", false},
    {ALL "Disallow: /\nUser-agent: Pawl/1.0\nDisallow:", "/", true},
    {"User-agent: pawlbot\nDisallow: /", "/", true},
    {"User-agent: pawl\nSitemap: /s\nUser-agent: b\nDisallow: /", "/", false},
    {ALL "Disallow: /a\nUser-agent: b\nDisallow: /b\n" ALL "Disallow: /c", "/b", true},
    {ALL "Disallow: /a\nUser-agent: b\nDisallow: /b\n" ALL "Disallow: /c", "/c", false},
};

START_TEST(rules_decide_as_the_rfc_says)
{
    AUTO(arena_done) struct arena arena = {0};
    struct robots_rules rules = robots_parse(text_of(cases[_i].file), &arena);

    ck_assert_int_eq(!robots_forbidding_line(&rules, text_of(cases[_i].target)), cases[_i].allowed);
}
END_TEST

START_TEST(the_delay_is_that_of_our_own_group)
{
    AUTO(arena_done) struct arena arena = {0};

    ck_assert_double_eq(
        robots_parse(TEXT(ALL "Crawl-delay: 9\nUser-agent: pawl\nCrawl-delay: .5"), &arena).delay,
        0.5);
    ck_assert_double_eq(
        robots_parse(TEXT(ALL "Crawl-delay: 2\nUser-agent: b\nCrawl-delay: 9"), &arena).delay, 2);
    ck_assert_double_eq(robots_parse(TEXT(ALL "Crawl-delay: nan\nCrawl-delay: -1"), &arena).delay,
                        0);
}
END_TEST

START_TEST(a_line_that_the_size_limit_cuts_is_ignored)
{
    AUTO(arena_done) struct arena arena = {0};
    AUTO(buffer_done) struct buffer file = {0};

    buffer_add_string(&file, ALL "Disallow: /\n");
    while (file.length < ROBOTS_MAX_SIZE - strlen("Allow: /"))
        buffer_add_char(&file, '\n');
    buffer_add_string(&file, "Allow: /open\n");

    struct robots_rules rules = robots_parse(buffer_text(&file), &arena);

    ck_assert_str_eq(robots_forbidding_line(&rules, TEXT("/closed")), "Disallow: /");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, rules_decide_as_the_rfc_says, 0, COUNT_OF(cases));
    tcase_add_test(tests, the_delay_is_that_of_our_own_group);
    tcase_add_test(tests, a_line_that_the_size_limit_cuts_is_ignored);
}
