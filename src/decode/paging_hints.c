#include "decode/paging_hints.h"

#include "base/json.h"
#include "base/number.h"

enum { MAX_DEPTH = 5, MAX_CHILDREN = 200, MAX_NAME_BYTES = 100 };

/* The names are in the form that text_is_among takes. */
static const char NEXT_NAMES[] =
    " next nexturl nexturi nexthref nextlink odatanextlink hydranext nextpage nextpageurl"
    " nextpageuri nextrecordsurl nextcursor nextpagecursor nexttoken nextpagetoken nextmarker"
    " nextoffset aftercursor afterurl continue continuation continuationtoken"
    " nextcontinuationtoken resumptiontoken lastevaluatedkey ";
static const char TOTAL_NAMES[] = " totalcount totalresults totalitems totalrecords totalelements"
                                  " totalentries odatacount numbermatched ";
static const char *const NAMES[] = {
    [HINT_NEXT] = NEXT_NAMES,
    [HINT_CURSOR] = " cursor endcursor after scrollid marker pagetoken bookmark ",
    [HINT_MORE] = " hasmore hasmorepages hasnext hasnextpage more istruncated ",
    [HINT_LAST] = " islast islastpage endofstream ",
    [HINT_TOTAL] = TOTAL_NAMES,
    [HINT_COUNT] = " count total numfound totalhits totalrows ",
    [HINT_PAGES] = " totalpages pagecount nbpages ",
};

/* Beside one of these, "total" and "pages" are about paging too. */
static const char POSITION_NAMES[] = " page offset skip startat perpage pagesize limit ";

static const struct paging_hint IN_HEADERS[] = {
    {HINT_TOTAL, "header:X-Total-Count", .name = ""},
    {HINT_TOTAL, "header:X-WP-Total", .name = ""},
    {HINT_PAGES, "header:X-Total-Pages", .name = ""},
    {HINT_PAGES, "header:X-WP-TotalPages", .name = ""},
};
static const struct paging_hint IN_XML[] = {
    {HINT_NEXT, "xpath:/*/link[@rel='next']/@href", .name = ""},
    {HINT_NEXT, "xpath:/*/channel/link[@rel='next']/@href", .name = ""},
    {HINT_NEXT, "xpath:/*/*/resumptionToken/text()", .name = "resumptionToken"},
    {HINT_NEXT, "xpath:/*/NextContinuationToken/text()", .name = "continuation-token"},
    {HINT_NEXT, "xpath:/*/NextMarker/text()", .name = "marker"},
};
static const struct paging_hint IN_HTML[] = {
    {HINT_NEXT, "css:a[rel~=next]::attr(href), link[rel~=next]::attr(href)", .name = ""},
};

struct search {
    const struct selector *records;
    struct arena *arena;
    const struct paging_hint **end; /* of the list */
};

static bool exceeds(const struct value *count, int64_t limit)
{
    int64_t integer = 0;

    return value_to_integer(count, &integer) && integer > limit;
}

static bool has_substance(enum paging_hint_kind kind, const struct value *value)
{
    if (kind == HINT_MORE || kind == HINT_LAST)
        return value->type == VALUE_TRUE || value->type == VALUE_FALSE;
    if (kind != HINT_NEXT && kind != HINT_CURSOR)
        return exceeds(value, 0);
    if (value->type == VALUE_OBJECT)
        return value->source.length > strlen("{ }");
    return value->type == VALUE_NUMBER ? exceeds(value, 0)
                                       : value->type == VALUE_STRING && value->text.length > 0;
}

static void add_hint(struct search *search, struct paging_hint hint)
{
    struct paging_hint *copy = ARENA_NEW(search->arena, struct paging_hint, 1);

    *copy = hint;
    *search->end = copy;
    search->end = &copy->next;
}

static bool find_kind(struct text name, bool has_position, enum paging_hint_kind *kind)
{
    *kind = text_is_among(name, " total ") ? HINT_TOTAL : HINT_PAGES;
    if (has_position && text_is_among(name, " total pages "))
        return true;
    for (*kind = 0; *kind < COUNT_OF(NAMES); ++*kind) {
        if (text_is_among(name, NAMES[*kind]))
            return true;
    }
    return false;
}

/* [{"rel": "next", "href": …}], in which the next link has no fixed place. */
static bool lists_next_link(const struct value *links)
{
    AUTO(arena_done) struct arena arena = {0};
    struct json_children children = json_children(links);
    const struct value *link = NULL;

    for (int i = 0; i < MAX_CHILDREN && (link = json_next(&children, &arena, 1)); i++) {
        const struct value *relation = value_member(link, "rel");

        if (relation && text_is(relation->text, "next") &&
            !value_is_blank(value_member(link, "href")))
            return true;
    }
    return false;
}

static bool is_step(const struct step *step, const struct value *child, int64_t index)
{
    return step->kind == STEP_ALL ||
           (step->kind == STEP_NAME ? text_equal(step->name, child->name) : step->index == index);
}

/* Looks everywhere but inside the records, and in arrays only on the way to them. */
static void search_in(struct search *search, const struct value *container, const char *path,
                      size_t depth, bool toward_records)
{
    const struct selector *records = search->records;
    bool has_position = false;
    int64_t index = 0;

    if (depth > MAX_DEPTH || (toward_records && depth == records->step_count) ||
        (toward_records ? records->steps[depth].kind == STEP_ALL : container->type != VALUE_OBJECT))
        return;
    container = json_unfold(search->arena, container, 1);
    VALUE_FOR_EACH(child, container)
        has_position |= text_is_among(child->name, POSITION_NAMES);
    for (const struct value *child = container->child; child && index < MAX_CHILDREN;
         child = child->next, index++) {
        bool toward = toward_records && is_step(&records->steps[depth], child, index);
        enum paging_hint_kind kind = HINT_NEXT;

        if (child->name.length > MAX_NAME_BYTES)
            continue;

        const char *at = container->type == VALUE_ARRAY
                             ? arena_printf(search->arena, "%s[%lld]", path, (long long)index)
                             : selector_extend(search->arena, path, child->name);

        if (!toward && find_kind(child->name, has_position, &kind) && has_substance(kind, child))
            add_hint(search, (struct paging_hint){kind, at, child->name.data, child, NULL});
        if (!toward && text_is_among(child->name, " links link ") && lists_next_link(child))
            add_hint(search, (struct paging_hint){HINT_PARTIAL, at, "", child, NULL});
        if (value_is_container(child))
            search_in(search, child, at, depth + 1, toward);
    }
}

static void look_for(struct search *search, struct document *document,
                     const struct paging_hint *hints, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct paging_hint hint = hints[i];

        hint.value = document_pick(document, hint.selector);
        if (!value_is_blank(hint.value))
            add_hint(search, hint);
    }
}

/* "0-999/5000", with or without a unit before it. */
static void look_at_range(struct search *search, struct document *document)
{
    static const char selector[] = "header:Content-Range";
    const struct value *range = document_pick(document, selector);
    const char *dash = range ? strchr(range->text.data, '-') : NULL;
    const char *slash = dash ? strchr(dash, '/') : NULL;
    int64_t last = 0;
    int64_t total = 0;

    if (slash && number_integer((struct text){dash + 1, (size_t)(slash - dash - 1)}, &last) &&
        number_integer(text_of(slash + 1), &total) && total > 0 && last < total - 1)
        add_hint(search, (struct paging_hint){HINT_PARTIAL, selector, "", range, NULL});
}

const struct paging_hint *paging_hints_find(struct document *document, const struct table *table,
                                            struct arena *arena)
{
    const struct paging_hint *first = NULL;
    struct search search = {table->decoding.records, arena, &first};
    enum format format = table->decoding.format;
    const struct value *root = format == FORMAT_JSON ? document_pick(document, "$") : NULL;

    look_for(&search, document, IN_HEADERS, COUNT_OF(IN_HEADERS));
    look_at_range(&search, document);
    if (format == FORMAT_XML)
        look_for(&search, document, IN_XML, COUNT_OF(IN_XML));

    /* On a detail page, "next" is the next item. */
    if (format == FORMAT_HTML && !table->for_each)
        look_for(&search, document, IN_HTML, COUNT_OF(IN_HTML));
    if (search.records->dotted && !value_member(root, search.records->source))
        search.records = search.records->dotted;
    if (value_is_container(root))
        search_in(&search, root, "$", 0, true);
    return first;
}

bool paging_hint_is_flag(const struct paging_hint *hint)
{
    return hint->kind == HINT_MORE || hint->kind == HINT_LAST;
}

bool paging_hint_shows_more(const struct paging_hint *hint, int64_t records)
{
    if (paging_hint_is_flag(hint))
        return (hint->value->type == VALUE_TRUE) == (hint->kind == HINT_MORE);
    if (hint->kind == HINT_TOTAL || hint->kind == HINT_PAGES)
        return exceeds(hint->value, hint->kind == HINT_TOTAL ? records : 1);
    return hint->kind == HINT_NEXT || hint->kind == HINT_PARTIAL;
}

const char *paging_hints_of_more(const struct paging_hint *hints, int64_t records)
{
    const char *found = NULL;
    bool denied = false;

    for (const struct paging_hint *hint = hints; hint; hint = hint->next) {
        bool more = paging_hint_shows_more(hint, records);

        /* A flag that says otherwise may be about another list in the reply. */
        if (more && paging_hint_is_flag(hint))
            return hint->selector;
        denied |= paging_hint_is_flag(hint);
        if (more && !found)
            found = hint->selector;
    }
    return denied ? NULL : found;
}
