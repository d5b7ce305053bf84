/* A part's opening is all the text before it without the records. So the last part has the paging
 * fields wherever they stood, and every part has the namespaces and xml:base of its ancestors. */
#include "decode/xml/cut.h"

#include "base/lookup.h"
#include "decode/xml/tags.h"
#include "expr/xpath_reach.h"

#include <strings.h>

enum {
    MAX_DEPTH = 256,

    /* Past this length, an opening gains only elements whose names are new to it. */
    USUAL_OPENING = 8 * 1024,
    MAX_KEPT_ELEMENT = 64 * 1024,

    /* A stretch this long is cut even if it has no records. */
    LONG_STRETCH = 4 * 1024 * 1024,
};

struct cutter {
    struct xpath_target target;
    struct buffer opening;
    struct open_element {
        struct text name;
        size_t start; /* in opening */
    } open[MAX_DEPTH];
    size_t depth;
    const char *last_added; /* the last tag that was not in a record */
    struct lookup *kept_names;
    struct arena arena;
};

static void cutter_done(struct cutter *cutter)
{
    buffer_done(&cutter->opening);
    arena_done(&cutter->arena);
}

static bool starts_record(const struct cutter *cutter, const struct xml_tag *tag)
{
    const struct xpath_target *target = &cutter->target;
    struct text name = xml_tag_name(tag);
    const char *colon = memchr(name.data, ':', name.length);

    if (colon)
        name = text_after(name, (size_t)(colon + 1 - name.data));
    return (target->depth == 0 || target->depth == cutter->depth + 1) &&
           (text_is(target->name, "*") ||
            (name.length == target->name.length &&
             strncasecmp(name.data, target->name.data, name.length) == 0));
}

/* Takes the rest of an element off text. False if its end is not there. */
static bool skip_element(struct text *text, const struct xml_tag *start)
{
    size_t depth = start->kind == TAG_START;

    for (struct xml_tag tag; depth > 0 && xml_take_tag(text, &tag);) {
        depth += tag.kind == TAG_START;
        depth -= tag.kind == TAG_END;
    }
    return depth == 0;
}

static void close_element(struct cutter *cutter)
{
    const struct open_element *element = &cutter->open[--cutter->depth];
    size_t length = cutter->opening.length;
    void **kept = lookup_slot(&cutter->kept_names, element->name, &cutter->arena);

    if (length - element->start > MAX_KEPT_ELEMENT || (*kept && element->start > USUAL_OPENING))
        buffer_truncate(&cutter->opening, element->start);
    else
        *kept = cutter;
}

/* For a tag outside the records. False where the root ends, or the parser is going to fail. */
static bool add_tag(struct cutter *cutter, const struct xml_tag *tag)
{
    cutter->last_added = tag->whole.data;
    if (tag->kind == TAG_START || tag->kind == TAG_EMPTY) {
        if (cutter->depth == MAX_DEPTH)
            return false;
        cutter->open[cutter->depth++] =
            (struct open_element){xml_tag_name(tag), cutter->opening.length};
    }
    if (!text_starts(tag->whole, "<!--"))
        buffer_add(&cutter->opening, tag->whole);
    if (tag->kind != TAG_END && tag->kind != TAG_EMPTY)
        return true;
    if (cutter->depth <= 1)
        return false;
    close_element(cutter);
    return true;
}

/* Reads text until a start tag at or after stop. Gives the last place for a cut, or NULL. */
static const char *read_until(struct cutter *cutter, struct text text, const char *stop)
{
    const char *start = text.data;
    const char *found = NULL;
    bool has_record = false;
    bool after_record = false;

    for (struct xml_tag tag; xml_take_tag(&text, &tag);) {
        bool opens = tag.kind == TAG_START || tag.kind == TAG_EMPTY;
        bool is_record = opens && starts_record(cutter, &tag);

        if (opens && cutter->depth > 0 &&
            ((is_record && has_record) || tag.whole.data - start >= LONG_STRETCH))
            found = tag.whole.data;
        if (found == stop)
            break;
        if (!is_record && !after_record && text_trim(tag.before).length > 0)
            buffer_add(&cutter->opening, tag.before);
        if (is_record ? cutter->depth == 0 || !skip_element(&text, &tag) : !add_tag(cutter, &tag))
            break;
        has_record |= is_record;
        after_record = is_record;
    }
    return found;
}

bool xml_cut(const struct decoding *decoding, struct text text, bool follows, struct cut *cut)
{
    AUTO(cutter_done) struct cutter cutter = {0};

    (void)follows;
    if (!xpath_find_target(decoding->records, &cutter.target))
        return false;

    const char *end = read_until(&cutter, text, text.data + text.length);

    if (!end)
        return false;
    cut->end = (size_t)(end - text.data);

    /* Tags after the cut have changed what was open there. */
    if (cutter.last_added >= end) {
        buffer_truncate(&cutter.opening, 0);
        cutter.depth = 0;
        cutter.kept_names = NULL;
        read_until(&cutter, text, end);
    }
    buffer_add(&cut->opening, buffer_text(&cutter.opening));
    while (cutter.depth-- > 0)
        buffer_printf(&cut->closing, "</%.*s>", TEXT_ARGS(cutter.open[cutter.depth].name));
    return true;
}
