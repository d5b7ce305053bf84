/* Finds the way to page two. Each guess is tried on the server, since one that it ignores would
 * give page one again, and one that it reads otherwise could skip records. */
#include "base/json.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/url.h"
#include "engine/link_header.h"
#include "engine/signs.h"
#include "net/query.h"
#include "probe/private.h"

#include <ctype.h>

enum { MAX_GUESSES = 30, LARGEST_PAGE = 10000 };

/* The parameters that are tried, in order. With no sign of more pages, only the first two are. */
static const char *const CURSORS[] = {"cursor", "after",  "page_token", "pageToken", "start_cursor",
                                      "_next",  "offset", "page",       NULL};
static const char *const LAST_KEYS[] = {"starting_after", "after", "after_id", NULL};
static const char *const PAGES[] = {"page", "_page", "pageNumber", "page_number", "p", NULL};
static const char *const OFFSETS[] = {"offset",  "_start", "start", "skip",
                                      "startAt", "$skip",  NULL};

struct hunt {
    struct probe *probe;
    const char *key;
    struct sample *first, *second;
    const struct sign *signs;
    bool shows_more;
    int guesses;
    struct value *found;  /* the paginate setting */
    struct error trouble; /* a failure that is no answer to a guess, and ends the hunt */
};

static bool is_over(const struct hunt *hunt)
{
    return hunt->found || hunt->trouble.status != PAWL_OK || hunt->guesses >= MAX_GUESSES;
}

static double share_of(const struct hunt *hunt, const char *key, const struct sample *page)
{
    return (double)key_count_shared(key, hunt->first, page) /
           (double)MIN(page->count, SAMPLE_RECORDS);
}

/* False if it gives no records. */
static bool get(struct hunt *hunt, struct request request, struct sample *page)
{
    struct error err = {0};

    if (is_over(hunt))
        return false;
    hunt->guesses++;
    sample_done(page);
    if (sample_fetch(hunt->probe, request, page, &err) && sample_read(hunt->probe, page, &err))
        return page->count > 0;
    if (err.status == PAWL_PAUSED || (err.status == PAWL_UNAVAILABLE && request.link))
        hunt->trouble = err;
    return false;
}

/* The share of the page's records that page one has too; negative if it gives no records. */
static double ask(struct hunt *hunt, struct request request)
{
    AUTO(sample_done) struct sample again = {0};

    if (!get(hunt, request, hunt->second))
        return -1;

    /* Page one's keys with other contents: either the records change from one request to the
     * next, or the key only numbers the rows of a page. */
    if (share_of(hunt, hunt->key, hunt->second) > share_of(hunt, NULL, hunt->second) + 0.5 &&
        get(hunt, (struct request){0}, &again) && share_of(hunt, NULL, &again) > 0.5)
        hunt->key = NULL;
    return share_of(hunt, hunt->key, hunt->second);
}

static bool is_new(double shared)
{
    return shared >= 0 && shared <= 0.5;
}

static struct request with_param(struct hunt *hunt, const char *name, const struct value *value)
{
    struct value *params = value_new(&hunt->probe->arena, VALUE_OBJECT);

    value_put(&hunt->probe->arena, params, name, value);
    return (struct request){.extra_params = params};
}

static double ask_at(struct hunt *hunt, const char *param, int64_t position)
{
    return ask(hunt, with_param(hunt, param, value_integer(&hunt->probe->arena, position)));
}

static void set(struct hunt *hunt, const char *name, const struct value *value)
{
    value_put(&hunt->probe->arena, hunt->found, name, value);
}

static void settle(struct hunt *hunt, const char *type, const char *next, const char *param)
{
    struct arena *arena = &hunt->probe->arena;

    hunt->found = value_new(arena, VALUE_OBJECT);
    draft_put(arena, hunt->found, "type", type);
    draft_put(arena, hunt->found, "next", next);
    draft_put(arena, hunt->found, "param", param);
}

static bool is_link(const struct value *value)
{
    return value_is(value, VALUE_STRING) &&
           (text_starts(value->text, "http://") || text_starts(value->text, "https://") ||
            text_starts(value->text, "/") || text_contains(value->text, TEXT("?")));
}

/* A link that the server gave is right even if its page is empty, as long as that page reads. */
static void try_link(struct hunt *hunt, const char *selector, struct text link)
{
    AUTO(free_at) char *url = url_resolve(hunt->first->response->url, link);
    AUTO(buffer_done) struct buffer sealed = {0};

    if (!url || is_over(hunt))
        return;
    secrets_seal(hunt->probe->context.secrets, text_of(url), &sealed);

    const char *target = arena_copy(&hunt->probe->arena, buffer_text(&sealed)).data;
    double shared = ask(hunt, (struct request){.link = target});
    struct error unused;

    if (is_new(shared) || (shared < 0 && hunt->second->document && hunt->second->count == 0 &&
                           sample_read(hunt->probe, hunt->second, &unused)))
        settle(hunt, "link", selector, NULL);
}

/* With the other parameters, or where the server refuses them beside a cursor, without. */
static void try_cursor(struct hunt *hunt, const char *selector, const char *param,
                       const struct value *cursor)
{
    static const struct names none;
    struct arena *arena = &hunt->probe->arena;
    struct request request = with_param(hunt, param, cursor);
    bool found = is_new(ask(hunt, request));
    const struct response *reply = hunt->second->response;

    if (!found && !is_over(hunt) && reply && reply->status == 400 &&
        strchr(hunt->probe->url, '?')) {
        request.keep = &none;
        found = is_new(ask(hunt, request));
    }
    if (!found)
        return;
    settle(hunt, "cursor", selector, param);
    if (request.keep)
        set(hunt, "keep", value_new(arena, VALUE_ARRAY));

    const struct value *again = document_pick(hunt->second->document, selector);

    /* A cursor that stays the same is moved on by the server, and never runs out. */
    if (again && text_equal(again->text, cursor->text)) {
        set(hunt, "replayable", value_new(arena, VALUE_FALSE));
        set(hunt, "until_empty", value_new(arena, VALUE_TRUE));
    }
}

/* next_cursor is usually sent as cursor, and nextPageToken as pageToken. */
static const char *without_next(struct arena *arena, const char *name)
{
    if (strncasecmp(name, "next", strlen("next")) != 0)
        return name;
    name += strlen("next");
    name += strspn(name, "_-");
    return *name ? arena_printf(arena, "%c%s", tolower((unsigned char)*name), name + 1) : "cursor";
}

static void try_token(struct hunt *hunt, const struct sign *sign)
{
    const char *derived = without_next(&hunt->probe->arena, sign->name);

    if (*derived)
        try_cursor(hunt, sign->selector, derived, sign->value);
    if (*derived && strcmp(derived, sign->name) != 0)
        try_cursor(hunt, sign->selector, sign->name, sign->value);
    for (const char *const *param = CURSORS; *param && sign->kind == SIGN_NEXT; param++) {
        if (strcmp(*param, derived) != 0)
            try_cursor(hunt, sign->selector, *param, sign->value);
    }
    if (sign->kind == SIGN_CURSOR && strcmp(derived, "after") != 0)
        try_cursor(hunt, sign->selector, "after", sign->value);
}

static void try_object(struct hunt *hunt, const struct sign *sign)
{
    struct arena *arena = &hunt->probe->arena;
    const struct value *object = json_copy(arena, sign->value);

    VALUE_FOR_EACH(member, object) {
        if (is_link(member))
            try_link(hunt, selector_extend(arena, sign->selector, member->name), member->text);
    }
    if (is_new(ask(hunt, (struct request){.extra_params = object}))) {
        settle(hunt, "cursor", sign->selector, NULL);
        set(hunt, "spread", value_new(arena, VALUE_TRUE));
    }
}

/* Links first, since they need no guess; then what is surely a cursor; then what may be one. */
static void try_signs(struct hunt *hunt)
{
    for (const struct sign *sign = hunt->signs; sign; sign = sign->next) {
        bool markup = sign->selector[0] != '$' && !*sign->name;

        if (sign->kind == SIGN_NEXT && (markup || is_link(sign->value)))
            try_link(hunt, sign->selector,
                     (sign->value->child ? sign->value->child : sign->value)->text);
    }
    for (enum sign_kind kind = SIGN_NEXT; kind <= SIGN_CURSOR; kind++) {
        for (const struct sign *sign = hunt->signs; sign; sign = sign->next) {
            if (sign->kind == kind && sign->value->type == VALUE_OBJECT)
                try_object(hunt, sign);
            else if (sign->kind == kind && *sign->name && !is_link(sign->value))
                try_token(hunt, sign);
        }
    }
}

/* Pages that are web pages seldom mark their link, but they do name it. */
static void try_link_by_text(struct hunt *hunt)
{
    static const char *const selectors[] = {
        "css:a.next::attr(href), .next > a::attr(href)",
        "xpath:(//a[starts-with(normalize-space(), 'Next')]/@href)[last()]",
    };

    for (size_t i = 0; i < COUNT_OF(selectors); i++) {
        const struct value *link = document_pick(hunt->first->document, selectors[i]);

        if (value_is(link, VALUE_STRING))
            try_link(hunt, selectors[i], link->text);
    }
}

static void try_last_key(struct hunt *hunt)
{
    const char *records = hunt->probe->draft.records;
    const char *key = hunt->key;

    if (!key || hunt->probe->draft.format)
        return;

    const char *selector = arena_printf(&hunt->probe->arena, "%s[-1]%s%s", records ? records : "$",
                                        *key == '$' ? "" : ".", key + (*key == '$'));
    const struct value *last = document_pick(hunt->first->document, selector);

    for (const char *const *param = LAST_KEYS; last && *param; param++)
        try_cursor(hunt, selector, *param, last);
}

/* The number that the URL gives the parameter, or else -1. */
static int64_t given_number(struct hunt *hunt, const char *param)
{
    struct query query = query_parse(&hunt->probe->arena, hunt->probe->url);
    int64_t number = -1;

    for (const struct pair *pair = query.first; pair; pair = pair->next) {
        const char *equals = memchr(pair->text.data, '=', pair->text.length);

        if (equals && strcmp(pair->name, param) == 0 &&
            number_integer(text_after(pair->text, (size_t)(equals + 1 - pair->text.data)), &number))
            return MIN(number, INT32_MAX);
    }
    return -1;
}

/* Numbers start at 0 or 1, so the first page's own number has to be proved too. */
static void try_page(struct hunt *hunt, const char *param)
{
    int64_t start = given_number(hunt, param);

    if (start < 0) {
        double shared = ask_at(hunt, param, 1);

        start = !is_new(shared);
        if (shared < 0 || (start == 0 && ask_at(hunt, param, 0) <= 0.5))
            return;
    }
    if (!is_new(ask_at(hunt, param, start + 1)))
        return;
    settle(hunt, "page", NULL, param);
    set(hunt, "start", start == 1 ? NULL : value_integer(&hunt->probe->arena, start));
}

/* Moving by one record must overlap page one, or else the parameter counts something larger. */
static void try_offset(struct hunt *hunt, const char *param)
{
    int64_t start = MAX(given_number(hunt, param), 0);
    int64_t next = start + hunt->first->count;

    if (!is_new(ask_at(hunt, param, next)) ||
        (hunt->first->count > 1 &&
         (ask_at(hunt, param, start + 1) <= 0 || !is_new(ask_at(hunt, param, next)))))
        return;
    settle(hunt, "offset", NULL, param);
    set(hunt, "start", start == 0 ? NULL : value_integer(&hunt->probe->arena, start));
}

static void try_numbers(struct hunt *hunt)
{
    const struct {
        const char *const *params;
        void (*try)(struct hunt *hunt, const char *param);
    } kinds[] = {{PAGES, try_page}, {OFFSETS, try_offset}};
    bool may_be_paged =
        !hunt->probe->draft.format && hunt->first->count > 1 && hunt->first->count <= LARGEST_PAGE;

    for (int given = 1; given >= 0; given--) {
        for (size_t k = 0; k < COUNT_OF(kinds); k++) {
            for (size_t i = 0; kinds[k].params[i]; i++) {
                const char *param = kinds[k].params[i];

                if (given == (given_number(hunt, param) >= 0) &&
                    (given || hunt->shows_more || (may_be_paged && i < 2)))
                    kinds[k].try(hunt, param);
            }
        }
    }
}

/* A count that is the same on both pages, and no less than what they hold, is of the whole. */
static bool is_total(struct hunt *hunt, const struct sign *sign)
{
    const struct value *again = document_pick(hunt->second->document, sign->selector);
    int64_t total = 0;

    return value_to_integer(sign->value, &total) && total > hunt->first->count && again &&
           text_equal(again->text, sign->value->text);
}

/* Adds what tells the end, and what proves that nothing is missing. */
static void add_ending(struct hunt *hunt)
{
    struct arena *arena = &hunt->probe->arena;
    bool by_page = text_is(value_member(hunt->found, "type")->text, "page");
    bool from_start = true;

    for (size_t i = 0; PAGES[i]; i++)
        from_start &= given_number(hunt, PAGES[i]) <= 1;
    for (size_t i = 0; OFFSETS[i]; i++)
        from_start &= given_number(hunt, OFFSETS[i]) <= 0;
    for (const struct sign *sign = hunt->signs; sign; sign = sign->next) {
        const char *setting = NULL;

        if (sign->kind == SIGN_MORE || sign->kind == SIGN_LAST)
            setting = "more";
        else if (sign->kind == SIGN_PAGES && by_page && from_start)
            setting = "pages";
        else if ((sign->kind == SIGN_TOTAL || sign->kind == SIGN_COUNT) && from_start &&
                 is_total(hunt, sign))
            setting = "total";
        if (!setting || value_member(hunt->found, setting))
            continue;

        struct value *condition = value_new(arena, VALUE_OBJECT);

        draft_put(arena, condition, "path", sign->selector);
        value_put(arena, condition, "equals", value_new(arena, VALUE_FALSE));
        set(hunt, setting,
            sign->kind == SIGN_LAST ? condition : value_string(arena, text_of(sign->selector)));
    }
}

static bool find_link_header(struct sample *first, struct text *target)
{
    const char *header = response_header(first->response, "Link");

    return header && link_header_next(text_of(header), target);
}

const char *next_page_sign(struct probe *probe, struct sample *first)
{
    struct text target;

    if (find_link_header(first, &target))
        return "header:Link";

    const struct sign *signs = signs_find(first->document, probe->job->tables, &probe->arena);
    const char *found = signs_of_more(signs, first->count);
    int64_t count = 0;

    for (const struct sign *sign = signs; sign && !found; sign = sign->next) {
        if (sign->kind == SIGN_COUNT && value_to_integer(sign->value, &count) &&
            count > first->count)
            found = sign->selector;
    }
    return found;
}

bool next_page_find(struct probe *probe, const char *key, struct sample *first,
                    struct sample *second, struct error *err)
{
    struct hunt hunt = {
        .probe = probe,
        .key = key,
        .first = first,
        .second = second,
        .signs = signs_find(first->document, probe->job->tables, &probe->arena),
        .shows_more = next_page_sign(probe, first) != NULL,
    };
    struct text target;

    if (find_link_header(first, &target))
        try_link(&hunt, NULL, target);
    try_signs(&hunt);
    if (probe->job->tables->decoding.format == FORMAT_HTML)
        try_link_by_text(&hunt);
    try_numbers(&hunt);
    if (hunt.shows_more)
        try_last_key(&hunt);
    if (hunt.found)
        add_ending(&hunt);
    else
        sample_done(second);
    probe->draft.paginate = hunt.found;
    *err = hunt.trouble;
    return hunt.trouble.status == PAWL_OK;
}
