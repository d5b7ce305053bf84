#include "engine/signs.h"

#include "base/json.h"

#include <ctype.h>

enum { MAX_DEPTH = 5 };

/* Names in lower case without punctuation, each between spaces. */
static const char NEXT_NAMES[] =
    " next nexturl nexturi nexthref nextlink odatanextlink hydranext nextpage nextpageurl"
    " nextpageuri nextrecordsurl nextcursor nextpagecursor nexttoken nextpagetoken nextmarker"
    " nextoffset aftercursor afterurl continue continuation continuationtoken"
    " nextcontinuationtoken resumptiontoken lastevaluatedkey ";
static const char MORE_NAMES[] = " hasmore hasmorepages hasnext hasnextpage more istruncated ";
static const char LAST_NAMES[] = " islast islastpage endofstream ";
static const char TOTAL_NAMES[] =
    " totalcount totalresults totalitems totalrecords totalelements odatacount ";
static const char PAGES_NAMES[] = " totalpages pagecount ";

/* Beside one of these, "total" and "pages" are about paging too. */
static const char POSITION_NAMES[] = " page offset skip startat perpage pagesize limit ";

struct search {
    const struct selector *records_path;
    int64_t records;
    struct arena *arena;
    const char *found;
    bool denied; /* a flag says that this page is the last */
};

static bool is_named(const struct value *member, const char *names)
{
    char word[40] = " ";
    size_t length = 1;

    for (size_t i = 0; i < member->name.length && length < sizeof(word) - 2; i++) {
        unsigned char c = (unsigned char)member->name.data[i];

        if (isalnum(c) || c > 127)
            word[length++] = (char)tolower(c);
    }
    word[length] = ' ';
    return strstr(names, word) != NULL;
}

static bool exceeds(const struct value *count, int64_t limit)
{
    int64_t integer = 0;

    return value_to_integer(count, &integer) && integer > limit;
}

static bool points_somewhere(const struct value *value)
{
    if (value->type == VALUE_OBJECT)
        return value->source.length > strlen("{ }");
    return value->type == VALUE_NUMBER ? exceeds(value, 0)
                                       : value->type == VALUE_STRING && value->text.length > 0;
}

static bool shows_more(const struct search *search, const struct value *member, bool has_position)
{
    return (is_named(member, NEXT_NAMES) && points_somewhere(member)) ||
           (is_named(member, MORE_NAMES) && member->type == VALUE_TRUE) ||
           (is_named(member, LAST_NAMES) && member->type == VALUE_FALSE) ||
           ((is_named(member, TOTAL_NAMES) || (has_position && is_named(member, " total "))) &&
            exceeds(member, search->records)) ||
           ((is_named(member, PAGES_NAMES) || (has_position && is_named(member, " pages "))) &&
            exceeds(member, 1));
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
    const struct selector *records = search->records_path;
    bool has_position = false;
    int64_t index = 0;

    if (depth > MAX_DEPTH || (toward_records && depth == records->step_count) ||
        (toward_records ? records->steps[depth].kind == STEP_ALL : container->type != VALUE_OBJECT))
        return;
    container = json_unfold(search->arena, container, 1);
    VALUE_FOR_EACH(child, container)
        has_position |= is_named(child, POSITION_NAMES);
    VALUE_FOR_EACH(child, container) {
        bool toward = toward_records && is_step(&records->steps[depth], child, index);
        const char *at = container->type == VALUE_ARRAY
                             ? arena_printf(search->arena, "%s[%lld]", path, (long long)index)
                             : arena_printf(search->arena, "%s.%.60s", path, child->name.data);

        search->denied |= (is_named(child, MORE_NAMES) && child->type == VALUE_FALSE) ||
                          (is_named(child, LAST_NAMES) && child->type == VALUE_TRUE);
        if (!search->found && !toward && shows_more(search, child, has_position))
            search->found = at;
        if (value_is_container(child) && strlen(path) < 200)
            search_in(search, child, at, depth + 1, toward);
        if (++index == 200)
            break;
    }
}

static const struct value *pick(struct document *document, const char *source, struct arena *arena)
{
    struct error unused;
    const struct selector *selector = selector_compile(arena, source, &unused);

    return selector ? document_select(document, selector) : NULL;
}

static const char *signs_in_markup(struct document *document, const struct table *table,
                                   struct arena *arena)
{
    static const char *const xml[] = {
        "xpath:/*/link[@rel='next']/@href",  "xpath:/*/channel/link[@rel='next']/@href",
        "xpath:/*/*/resumptionToken/text()", "xpath:/*/NextContinuationToken/text()",
        "xpath:/*/NextMarker/text()",
    };
    static const char html[] = "css:a[rel~=next]::attr(href), link[rel~=next]::attr(href)";

    for (size_t i = 0; table->decoding.format == FORMAT_XML && i < COUNT_OF(xml); i++) {
        if (!value_is_blank(pick(document, xml[i], arena)))
            return xml[i];
    }

    /* On a detail page, "next" is the next item. */
    if (table->decoding.format == FORMAT_HTML && !table->for_each &&
        !value_is_blank(pick(document, html, arena)))
        return html;
    return NULL;
}

const char *signs_of_more(struct document *document, const struct table *table, int64_t records,
                          struct arena *arena)
{
    static const char *const totals[] = {"header:X-Total-Count", "header:X-WP-Total"};
    struct search search = {table->decoding.records, records, arena, NULL, false};

    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        if (exceeds(pick(document, totals[i], arena), records))
            return totals[i];
    }
    if (table->decoding.format != FORMAT_JSON)
        return signs_in_markup(document, table, arena);

    const struct value *root = pick(document, "$", arena);
    const struct selector *path = table->decoding.records;

    search.records_path = path->dotted && !value_member(root, path->source) ? path->dotted : path;
    if (value_is_container(root))
        search_in(&search, root, "$", 0, true);
    return search.denied ? NULL : search.found;
}
