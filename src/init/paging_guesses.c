/* Finds the way to page two. Each guess is tried on the server, since one that it ignores would
 * give page one again, and one that it reads otherwise could skip records. */
#include "base/json.h"
#include "base/memory.h"
#include "base/url.h"
#include "engine/link_header.h"
#include "init/paging_search.h"

#include <ctype.h>

/* The parameters that are tried, in order. */
static const char *const CURSORS[] = {"cursor", "after",  "page_token", "pageToken", "start_cursor",
                                      "_next",  "offset", "page",       NULL};
static const char *const LAST_KEYS[] = {"starting_after", "after", "after_id", NULL};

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

    if (!url || hunt_is_over(hunt))
        return;
    secrets_seal(hunt->probe->context.secrets, text_of(url), &sealed);

    const char *target = arena_copy(&hunt->probe->arena, buffer_text(&sealed)).data;
    double shared = hunt_ask(hunt, (struct request){.link = target});
    struct error unused;

    if (hunt_is_new(shared) || (shared < 0 && hunt->second->document && hunt->second->count == 0 &&
                                sample_read(hunt->probe, hunt->second, &unused)))
        hunt_settle(hunt, "link", selector, NULL);
}

/* With the other parameters, or where the server refuses them beside a cursor, without. */
static void try_cursor(struct hunt *hunt, const char *selector, const char *param,
                       const struct value *cursor)
{
    static const struct names none;
    struct arena *arena = &hunt->probe->arena;
    struct request request = hunt_request(hunt, param, cursor);
    bool found = hunt_is_new(hunt_ask(hunt, request));
    const struct response *reply = hunt->second->response;

    if (!found && !hunt_is_over(hunt) && reply && reply->status == 400 &&
        strchr(hunt->probe->url, '?')) {
        request.keep = &none;
        found = hunt_is_new(hunt_ask(hunt, request));
    }
    if (!found)
        return;
    hunt_settle(hunt, "cursor", selector, param);
    if (request.keep)
        hunt_set(hunt, "keep", value_new(arena, VALUE_ARRAY));

    const struct value *again = document_pick(hunt->second->document, selector);

    /* A cursor that stays the same is moved on by the server, and never runs out. */
    if (again && text_equal(again->text, cursor->text)) {
        hunt_set(hunt, "replayable", value_new(arena, VALUE_FALSE));
        hunt_set(hunt, "until_empty", value_new(arena, VALUE_TRUE));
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
    if (hunt_is_new(hunt_ask(hunt, (struct request){.extra_params = object}))) {
        hunt_settle(hunt, "cursor", sign->selector, NULL);
        hunt_set(hunt, "spread", value_new(arena, VALUE_TRUE));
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
    numbering_try(&hunt);
    if (hunt.shows_more)
        try_last_key(&hunt);
    if (hunt.found && numbering_starts_midway(&hunt))
        log_say(&probe->context.log, PAWL_LOG_WARNING,
                "the URL seems to name a later page, and the job leaves out what comes before it");
    if (hunt.found)
        ending_add(&hunt);
    else
        sample_done(second);
    probe->draft.paginate = hunt.found;
    *err = hunt.trouble;
    return hunt.trouble.status == PAWL_OK;
}
