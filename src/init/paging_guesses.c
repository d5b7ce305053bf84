/* Finds the way to page two. Each guess is tried on the server, since one that it ignores would
 * give page one again, and one that it reads otherwise could skip records. */
#include "base/json.h"
#include "base/memory.h"
#include "base/url.h"
#include "decode/link_header.h"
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
static void try_link(struct paging_search *search, const char *selector, struct text link)
{
    AUTO(free_at) char *url = url_resolve(search->first->response->url, link);
    AUTO(buffer_done) struct buffer sealed = {0};

    if (!url || paging_search_is_over(search))
        return;
    secrets_seal(search->probe->context.secrets, text_of(url), &sealed);

    const char *target = arena_copy(&search->probe->arena, buffer_text(&sealed)).data;
    double shared = paging_search_ask(search, (struct request){.link = target});
    struct error unused;

    if (paging_search_is_new(shared) ||
        (shared < 0 && search->second->document && search->second->count == 0 &&
         sample_read(search->probe, search->second, &unused)))
        paging_search_choose(search, "link", selector, NULL);
}

/* With the other parameters, or where the server refuses them beside a cursor, without. */
static void try_cursor(struct paging_search *search, const char *selector, const char *param,
                       const struct value *cursor)
{
    static const struct names none;
    struct arena *arena = &search->probe->arena;
    struct request request = paging_search_request(search, param, cursor);
    bool found = paging_search_is_new(paging_search_ask(search, request));
    const struct response *reply = search->second->response;

    if (!found && !paging_search_is_over(search) && reply && reply->status == 400 &&
        strchr(search->probe->url, '?')) {
        request.keep = &none;
        found = paging_search_is_new(paging_search_ask(search, request));
    }
    if (!found)
        return;
    paging_search_choose(search, "cursor", selector, param);
    if (request.keep)
        paging_search_set(search, "keep", value_new(arena, VALUE_ARRAY));

    const struct value *again = document_pick(search->second->document, selector);

    /* A cursor that stays the same is moved on by the server, and never runs out. */
    if (again && text_equal(again->text, cursor->text)) {
        paging_search_set(search, "replayable", value_new(arena, VALUE_FALSE));
        paging_search_set(search, "until_empty", value_new(arena, VALUE_TRUE));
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

static void try_token(struct paging_search *search, const struct paging_hint *hint)
{
    const char *derived = without_next(&search->probe->arena, hint->name);

    if (*derived)
        try_cursor(search, hint->selector, derived, hint->value);
    if (*derived && strcmp(derived, hint->name) != 0)
        try_cursor(search, hint->selector, hint->name, hint->value);
    for (const char *const *param = CURSORS; *param && hint->kind == HINT_NEXT; param++) {
        if (strcmp(*param, derived) != 0)
            try_cursor(search, hint->selector, *param, hint->value);
    }
    if (hint->kind == HINT_CURSOR && strcmp(derived, "after") != 0)
        try_cursor(search, hint->selector, "after", hint->value);
}

static void try_object(struct paging_search *search, const struct paging_hint *hint)
{
    struct arena *arena = &search->probe->arena;
    const struct value *object = json_copy(arena, hint->value);

    VALUE_FOR_EACH(member, object) {
        if (is_link(member))
            try_link(search, selector_extend(arena, hint->selector, member->name), member->text);
    }
    if (paging_search_is_new(paging_search_ask(search, (struct request){.extra_params = object}))) {
        paging_search_choose(search, "cursor", hint->selector, NULL);
        paging_search_set(search, "spread", value_new(arena, VALUE_TRUE));
    }
}

/* Links first, since they need no guess; then what is surely a cursor; then what may be one. */
static void try_hints(struct paging_search *search)
{
    for (const struct paging_hint *hint = search->hints; hint; hint = hint->next) {
        bool markup = hint->selector[0] != '$' && !*hint->name;

        if (hint->kind == HINT_NEXT && (markup || is_link(hint->value)))
            try_link(search, hint->selector,
                     (hint->value->child ? hint->value->child : hint->value)->text);
    }
    for (enum paging_hint_kind kind = HINT_NEXT; kind <= HINT_CURSOR; kind++) {
        for (const struct paging_hint *hint = search->hints; hint; hint = hint->next) {
            if (hint->kind == kind && hint->value->type == VALUE_OBJECT)
                try_object(search, hint);
            else if (hint->kind == kind && *hint->name && !is_link(hint->value))
                try_token(search, hint);
        }
    }
}

/* Pages that are web pages seldom mark their link, but they do name it. */
static void try_link_by_text(struct paging_search *search)
{
    static const char *const selectors[] = {
        "css:a.next::attr(href), .next > a::attr(href)",
        "xpath:(//a[starts-with(normalize-space(), 'Next')]/@href)[last()]",
    };

    for (size_t i = 0; i < COUNT_OF(selectors); i++) {
        const struct value *link = document_pick(search->first->document, selectors[i]);

        if (value_is(link, VALUE_STRING))
            try_link(search, selectors[i], link->text);
    }
}

static void try_last_key(struct paging_search *search)
{
    const char *records = search->probe->draft.records;
    const char *key = search->key;

    if (!key || search->probe->draft.format)
        return;

    const char *selector =
        arena_printf(&search->probe->arena, "%s[-1]%s%s", records ? records : "$",
                     *key == '$' ? "" : ".", key + (*key == '$'));
    const struct value *last = document_pick(search->first->document, selector);

    for (const char *const *param = LAST_KEYS; last && *param; param++)
        try_cursor(search, selector, *param, last);
}

static bool find_link_header(struct sample *first, struct text *target)
{
    const char *header = response_header(first->response, "Link");

    return header && link_header_next(text_of(header), target);
}

const char *paging_guesses_hint(struct probe *probe, struct sample *first)
{
    struct text target;

    if (find_link_header(first, &target))
        return "header:Link";

    const struct paging_hint *hints =
        paging_hints_find(first->document, probe->job->tables, &probe->arena);
    const char *found = paging_hints_of_more(hints, first->count);
    int64_t count = 0;

    for (const struct paging_hint *hint = hints; hint && !found; hint = hint->next) {
        if (hint->kind == HINT_COUNT && value_to_integer(hint->value, &count) &&
            count > first->count)
            found = hint->selector;
    }
    return found;
}

bool paging_guesses_try(struct probe *probe, const char *key, struct sample *first,
                        struct sample *second, struct error *err)
{
    struct paging_search search = {
        .probe = probe,
        .key = key,
        .first = first,
        .second = second,
        .hints = paging_hints_find(first->document, probe->job->tables, &probe->arena),
        .shows_more = paging_guesses_hint(probe, first) != NULL,
    };
    struct text target;

    if (find_link_header(first, &target))
        try_link(&search, NULL, target);
    try_hints(&search);
    if (probe->job->tables->decoding.format == FORMAT_HTML)
        try_link_by_text(&search);
    numbering_try(&search);
    if (search.shows_more)
        try_last_key(&search);
    if (search.found && numbering_starts_midway(&search))
        log_say(&probe->context.log, PAWL_LOG_WARNING,
                "the URL seems to name a later page, and the job leaves out what comes before it");
    if (search.found)
        ending_add(&search);
    else
        sample_done(second);
    probe->draft.paginate = search.found;
    *err = search.trouble;
    return search.trouble.status == PAWL_OK;
}
