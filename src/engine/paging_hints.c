#include "engine/paging_hints.h"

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
    [SIGN_NEXT] = NEXT_NAMES,
    [SIGN_CURSOR] = " cursor endcursor after scrollid marker pagetoken bookmark ",
    [SIGN_MORE] = " hasmore hasmorepages hasnext hasnextpage more istruncated ",
    [SIGN_LAST] = " islast islastpage endofstream ",
    [SIGN_TOTAL] = TOTAL_NAMES,
    [SIGN_COUNT] = " count total numfound totalhits totalrows ",
    [SIGN_PAGES] = " totalpages pagecount nbpages ",
};

/* Beside one of these, "total" and "pages" are about paging too. */
static const char POSITION_NAMES[] = " page offset skip startat perpage pagesize limit ";

static const struct sign IN_HEADERS[] = {
    {SIGN_TOTAL, "header:X-Total-Count", .name = ""},
    {SIGN_TOTAL, "header:X-WP-Total", .name = ""},
    {SIGN_PAGES, "header:X-Total-Pages", .name = ""},
    {SIGN_PAGES, "header:X-WP-TotalPages", .name = ""},
};
static const struct sign IN_XML[] = {
    {SIGN_NEXT, "xpath:/*/link[@rel='next']/@href", .name = ""},
    {SIGN_NEXT, "xpath:/*/channel/link[@rel='next']/@href", .name = ""},
    {SIGN_NEXT, "xpath:/*/*/resumptionToken/text()", .name = "resumptionToken"},
    {SIGN_NEXT, "xpath:/*/NextContinuationToken/text()", .name = "continuation-token"},
    {SIGN_NEXT, "xpath:/*/NextMarker/text()", .name = "marker"},
};
static const struct sign IN_HTML[] = {
    {SIGN_NEXT, "css:a[rel~=next]::attr(href), link[rel~=next]::attr(href)", .name = ""},
};

struct search {
    const struct selector *records;
    struct arena *arena;
    const struct sign **end; /* of the list */
};

static bool exceeds(const struct value *count, int64_t limit)
{
    int64_t integer = 0;

    return value_to_integer(count, &integer) && integer > limit;
}

static bool has_substance(enum sign_kind kind, const struct value *value)
{
    if (kind == SIGN_MORE || kind == SIGN_LAST)
        return value->type == VALUE_TRUE || value->type == VALUE_FALSE;
    if (kind != SIGN_NEXT && kind != SIGN_CURSOR)
        return exceeds(value, 0);
    if (value->type == VALUE_OBJECT)
        return value->source.length > strlen("{ }");
    return value->type == VALUE_NUMBER ? exceeds(value, 0)
                                       : value->type == VALUE_STRING && value->text.length > 0;
}

static void add_sign(struct search *search, struct sign sign)
{
    struct sign *copy = ARENA_NEW(search->arena, struct sign, 1);

    *copy = sign;
    *search->end = copy;
    search->end = &copy->next;
}

static bool find_kind(struct text name, bool has_position, enum sign_kind *kind)
{
    *kind = text_is_among(name, " total ") ? SIGN_TOTAL : SIGN_PAGES;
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
        enum sign_kind kind = SIGN_NEXT;

        if (child->name.length > MAX_NAME_BYTES)
            continue;

        const char *at = container->type == VALUE_ARRAY
                             ? arena_printf(search->arena, "%s[%lld]", path, (long long)index)
                             : selector_extend(search->arena, path, child->name);

        if (!toward && find_kind(child->name, has_position, &kind) && has_substance(kind, child))
            add_sign(search, (struct sign){kind, at, child->name.data, child, NULL});
        if (!toward && text_is_among(child->name, " links link ") && lists_next_link(child))
            add_sign(search, (struct sign){SIGN_PARTIAL, at, "", child, NULL});
        if (value_is_container(child))
            search_in(search, child, at, depth + 1, toward);
    }
}

static void look_for(struct search *search, struct document *document, const struct sign *signs,
                     size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct sign sign = signs[i];

        sign.value = document_pick(document, sign.selector);
        if (!value_is_blank(sign.value))
            add_sign(search, sign);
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
        add_sign(search, (struct sign){SIGN_PARTIAL, selector, "", range, NULL});
}

const struct sign *signs_find(struct document *document, const struct table *table,
                              struct arena *arena)
{
    const struct sign *first = NULL;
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

bool sign_is_flag(const struct sign *sign)
{
    return sign->kind == SIGN_MORE || sign->kind == SIGN_LAST;
}

bool sign_shows_more(const struct sign *sign, int64_t records)
{
    if (sign_is_flag(sign))
        return (sign->value->type == VALUE_TRUE) == (sign->kind == SIGN_MORE);
    if (sign->kind == SIGN_TOTAL || sign->kind == SIGN_PAGES)
        return exceeds(sign->value, sign->kind == SIGN_TOTAL ? records : 1);
    return sign->kind == SIGN_NEXT || sign->kind == SIGN_PARTIAL;
}

const char *signs_of_more(const struct sign *signs, int64_t records)
{
    const char *found = NULL;
    bool denied = false;

    for (const struct sign *sign = signs; sign; sign = sign->next) {
        bool more = sign_shows_more(sign, records);

        /* A flag that says otherwise may be about another list in the reply. */
        if (more && sign_is_flag(sign))
            return sign->selector;
        denied |= sign_is_flag(sign);
        if (more && !found)
            found = sign->selector;
    }
    return denied ? NULL : found;
}
