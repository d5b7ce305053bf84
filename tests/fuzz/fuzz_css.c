/* Input: a CSS selector. */
#include "decode/document.h"
#include "fuzz.h"

#define PAGE \
    "<html><body><div id=a class='b c'><p lang=en-GB>1<a href=x>2</a><p>3</div><ul><li>4" \
    "<li class=b>5<ul><li title='a \"b\"'>6</ul><li></ul><a rel=next>7</a></body></html>"

struct comparison {
    const struct selector *selector;
    bool found;
};

static bool select_in_root(void *context, const struct record *record, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    struct comparison *comparison = context;

    (void)err;
    comparison->found = record_select(record, comparison->selector, &arena);
    return true;
}

/* A selector is translated twice, for the document and for a record. From the root element, both
 * must find the same. */
static void check_on_page(struct arena *arena, const struct selector *selector)
{
    struct error err;
    struct decoding decoding = {FORMAT_HTML, .records = selector_compile(arena, "xpath:/*", &err)};
    AUTO(response_done) struct response response = {.status = 200, .url = "http://site.test/"};
    struct comparison comparison = {selector, false};

    buffer_add(&response.body, TEXT(PAGE));

    AUTO(document_free_at) struct document *document = document_open(&decoding, &response);
    bool found = document_select(document, selector);

    REQUIRE(document_records(document, select_in_root, &comparison, &err));
    REQUIRE(found == comparison.found);
}

void fuzz_one(struct text input)
{
    if (!fuzz_is_setting(input))
        return;

    AUTO(arena_done) struct arena arena = {0};
    struct error err;
    const struct selector *selector = selector_compile(
        &arena, arena_printf(&arena, "css:%s", arena_copy(&arena, input).data), &err);

    if (!selector) {
        REQUIRE(err.status == PAWL_BAD_CONFIG);
        return;
    }
    check_on_page(&arena, selector);
}
