#include "base/instant.h"
#include "support.h"

#include <curl/curl.h>
#include <stdlib.h>

static const struct template *compiled(const struct value *source)
{
    const struct template *template = template_compile(&arena, source, &err);

    ck_assert_msg(template, "%s", err.message);
    return template;
}

static struct bindings sample(struct secrets *secrets)
{
    setenv("ORIGIN", "http://h:81/v1", 1);
    setenv("KEY", "a+b/c=\n", 1);
    return (struct bindings){
        .since = parsed("`2024-01-31T10:00:00Z`", 0),
        .since_instant = 1706695200 * INSTANT_SECOND,
        .now = 86400 * INSTANT_SECOND,
        .each = parsed("{`id`: 9007199254740993, `repo`: `a b/c`, `tags`: [1, `x,y`], `at`: 60,"
                       " `user`: {`name`: `é`}, `up`: `..`, `dot`: `.`, `blank`: ``, `none`: null,"
                       " `back`: `a/../b`}",
                       JSON_WHOLE),
        .secrets = secrets,
    };
}

static const char *const fills[][2] = {
    {"{`a`: `{{cursor}}`, `b`: [`{{cursor}}`, 1.10], `c`: null}", "{`b`:[1.10],`c`:null}"},
    {"`{{cursor}}`", "absent"},
    {"`{{each.id}}`", "9007199254740993"},
    {"`#{{ each.id }}`", "`#9007199254740993`"},
    {"`{{each.tags}}`", "[1,`x,y`]"},
    {"`in({{each.tags}})`", "`in(1,x,y)`"},
    {"`{{each.user.name}}{{each.tags.0}}`", "`é1`"},
    {"`{{each.none}}`", "null"},
    {"[`{{since}}`, `{{since|epoch}}`, `{{since|%d.%m.%Y}}`]",
     "[`2024-01-31T10:00:00Z`,1706695200,`31.01.2024`]"},
    {"[`{{now}}`, `{{now|epoch_ms}}`, `{{each.at|%H:%M}}`]",
     "[`1970-01-02T00:00:00Z`,86400000,`00:01`]"},
    {"`{{secret.KEY}}`", "`a+b/c=`"},
    {"`{ a { b(n: {{each.at}}) { c }}}`", "`{ a { b(n: 60) { c }}}`"},
    {"`{{{each.at}}}`", "`{60}`"},
    {"`{{'{{'}}each}}`", "`{{each}}`"},
};

START_TEST(fills_values)
{
    AUTO(secrets_free_at) struct secrets *secrets = secrets_new();
    struct bindings bindings = sample(secrets);
    const struct template *template = compiled(parsed(fills[_i][0], JSON_WHOLE));
    const struct value *filled = NULL;

    ck_assert_msg(template_fill(template, &bindings, &arena, &filled, &err), "%s", err.message);
    assert_json(filled, fills[_i][1]);
}

/* A template, and its URL or else part of the error. */
static const char *const urls[][3] = {
    {"/r/{{each.repo}}?k={{secret.KEY}}", "/r/a%20b%2Fc?k=a%2Bb%2Fc%3D"},
    {"/r/{{each.repo|path}}/x", "/r/a%20b/c/x"},
    {"{{each.repo}}", "a b/c"},
    {"{{env.ORIGIN}}/{{env.ORIGIN}}", "http://h:81/v1/http%3A%2F%2Fh%3A81%2Fv1"},
    {"/{{each.tags}}", "/1,x%2Cy"},
    {"/{{each.up}}.json?a={{each.up}}&b=/{{each.blank}}", "/...json?a=..&b=/"},
    {"/a/{{each.up}}/b", NULL, "\"..\" in the URL's path"},
    {"/a/{{each.dot}}{{each.dot}}?x", NULL, "\"..\" in the URL's path"},
    {"/a/{{each.back|path}}", NULL, "\"..\" in the URL's path"},
    {"/a/{{each.blank}}", NULL, "\"\" in the URL's path"},
    {"/a/{{each.none}}", NULL, "is null"},
    {"/a/{{each.rpeo}}", NULL, "nearest is \"repo\""},
    {"/a/{{each.repo|epoch}}", NULL, "needs an ISO 8601 time"},
    {"/a/{{secret.PAWL_NOT_SET}}", NULL, "PAWL_NOT_SET is missing"},
};

START_TEST(fills_urls)
{
    AUTO(secrets_free_at) struct secrets *secrets = secrets_new();
    AUTO(buffer_done) struct buffer url = {0};
    struct bindings bindings = sample(secrets);
    const struct template *template = compiled(value_string(&arena, text_of(urls[_i][0])));
    bool filled = template_fill_url(template, &bindings, &url, &err);

    ck_assert_pstr_eq(filled ? url.data : NULL, urls[_i][1]);
    ck_assert_msg(filled || strstr(err.message, urls[_i][2]), "%s", err.message);
}

START_TEST(a_batch_gives_the_members_of_its_items)
{
    struct bindings bindings = {.each = parsed("[{`id`: 1}, {`id`: `b`}]", 2), .batched = true};
    const struct template *template = compiled(parsed("[`{{each.id}}`, `={{each.id}}`]", 1));
    const struct value *filled = NULL;

    ck_assert(template_fill(template, &bindings, &arena, &filled, &err));
    assert_json(filled, "[[1,`b`],`=1,b`]");
}

START_TEST(any_value_stays_in_its_place)
{
    static const char *const pieces[] = {"/",  "?", "#",  "&",  "=", "%",       "2F", "+", " ",
                                         "\n", "é", "\"", "\\", "@", "{{now}}", "}}", NULL};
    const struct template *template = compiled(parsed("`/a/{{each}}`", 0));

    for (int i = 0; i < 500; i++) {
        AUTO(buffer_done) struct buffer url = {0};
        const char *text = random_text(pieces, 1 + random_below(8));
        struct bindings bindings = {.each = value_string(&arena, text_of(text))};
        const struct value *filled = NULL;

        ck_assert(template_fill(template, &bindings, &arena, &filled, &err));
        ck_assert_str_eq(filled->text.data + 3, text);
        ck_assert(template_fill_url(template, &bindings, &url, &err));
        ck_assert_ptr_null(strpbrk(url.data + 3, "/?#&=+ \n@"));

        char *decoded = curl_easy_unescape(NULL, url.data + 3, 0, NULL);

        ck_assert_str_eq(decoded, text);
        curl_free(decoded);
    }
}

START_TEST(any_text_compiles_and_fills_or_is_refused)
{
    static const char *const pieces[] = {"{{", "}}", "{",   "'",       "|",
                                         ".",  "%",  "now", "{{now}}", NULL};
    int accepted = 0;

    for (int i = 0; i < 3000; i++) {
        struct text text = text_of(random_text(pieces, random_below(7)));
        const struct template *template =
            template_compile(&arena, value_string(&arena, text), &err);
        const struct value *filled = NULL;

        if (template)
            accepted += template_fill(template, &(struct bindings){0}, &arena, &filled, &err);
        ck_assert(template ? value_is(filled, VALUE_STRING) : err.status == PAWL_BAD_CONFIG);
    }
    ck_assert(accepted > 1000 && accepted < 3000);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, fills_values, 0, COUNT_OF(fills));
    tcase_add_loop_test(tests, fills_urls, 0, COUNT_OF(urls));
    tcase_add_test(tests, a_batch_gives_the_members_of_its_items);
    tcase_add_test(tests, any_value_stays_in_its_place);
    tcase_add_test(tests, any_text_compiles_and_fills_or_is_refused);
}
