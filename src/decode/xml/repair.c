#include "decode/xml/repair.h"

#include "decode/xml/tags.h"

#include <libxml/HTMLparser.h>
#include <libxml/chvalid.h>
#include <stdlib.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

enum { MAX_REFERENCE = 32 };

struct repair {
    struct document *document;
    struct buffer *out;
    long long line;
    bool mended;
};

static void note(struct repair *repair, enum oddity kind, const char *fault)
{
    oddity_note(repair->document, kind, "the XML is not well-formed: line %lld has %s",
                repair->line, fault);
    repair->mended = true;
}

static void drop_control(struct repair *repair)
{
    note(repair, ODDITY_CONTROL_CHARACTER, "a control character; those are left out");
}

/* The code in &#38; or &#x26;, given what is between & and ; and negative for anything else. */
static long read_code(const char *name)
{
    bool hex = name[0] == '#' && name[1] == 'x';
    const char *digits = name + 1 + hex;

    if (name[0] != '#' || !*digits ||
        digits[strspn(digits, hex ? "0123456789abcdefABCDEF" : "0123456789")])
        return -1;
    return strtol(digits, NULL, hex ? 16 : 10);
}

/* at is an &. Gives how many bytes were dealt with. */
static size_t add_reference(struct repair *repair, const char *at)
{
    char name[MAX_REFERENCE] = "";
    size_t length = (at[1] == '#') + strspn(at + 1 + (at[1] == '#'), NAME_CHARACTERS);

    if (length < sizeof(name) && at[length + 1] == ';')
        memcpy(name, at + 1, length);

    struct text whole = {at, length + strlen("&;")};
    long code = read_code(name);
    const htmlEntityDesc *entity = htmlEntityLookup(BAD_CAST name);

    if (xmlIsCharQ(code) || xmlGetPredefinedEntity(BAD_CAST name)) {
        buffer_add(repair->out, whole);
    } else if (code >= 0 && code < ' ') {
        drop_control(repair);
    } else if (entity) {
        note(repair, ODDITY_HTML_ENTITY,
             "an entity of HTML, such as &nbsp;. It is read as in HTML");
        buffer_printf(repair->out, "&#%u;", entity->value);
    } else {
        note(repair, ODDITY_BARE_AMPERSAND, "an & that starts no known entity. It is kept as text");
        buffer_add_string(repair->out, "&amp;");
        return 1;
    }
    return whole.length;
}

static void add_text(struct repair *repair, struct text text, bool has_references)
{
    for (const char *at = text.data, *end = at + text.length; at < end;) {
        const char *start = at;

        while (at < end && (unsigned char)*at >= ' ' && (*at != '&' || !has_references))
            at++;
        buffer_add(repair->out, (struct text){start, (size_t)(at - start)});
        if (at == end)
            return;
        repair->line += *at == '\n';
        if (*at == '&') {
            at += add_reference(repair, at);
            continue;
        }
        if (xmlIsBlank_ch(*at))
            buffer_add_char(repair->out, *at);
        else
            drop_control(repair);
        at++;
    }
}

/* Whether the tail goes on with the data, as in joined files, and so cannot be left out. */
static bool has_another_root(struct text tail, struct text root)
{
    for (struct xml_tag tag; xml_take_tag(&tail, &tag);) {
        if (text_starts(tag.whole, "<?xml ") || text_equal(xml_tag_name(&tag), root))
            return true;
    }
    return false;
}

static bool has_more_than_comments(struct text tail)
{
    for (struct xml_tag tag; xml_take_tag(&tail, &tag);) {
        if (tag.kind != TAG_LITERAL || text_trim(tag.before).length > 0)
            return true;
    }
    return text_trim(tail).length > 0;
}

bool xml_repair(struct document *document, struct text text, struct buffer *out)
{
    struct repair repair = {document, out, .line = 1 + document->part.lines_before};
    struct text root = TEXT("");
    size_t elements = 0;
    size_t depth = 0;

    for (struct xml_tag tag; (elements == 0 || depth > 0) && xml_take_tag(&text, &tag);) {
        add_text(&repair, tag.before, true);
        add_text(&repair, tag.whole, tag.kind != TAG_LITERAL);
        if ((tag.kind == TAG_START || tag.kind == TAG_EMPTY) && elements++ == 0)
            root = xml_tag_name(&tag);
        depth += tag.kind == TAG_START;
        depth -= tag.kind == TAG_END && depth > 0;
    }

    /* A root with nothing in it is more likely part of an error message before the real one. */
    if (depth == 0 && elements > 1 && has_more_than_comments(text) && !has_another_root(text, root))
        note(&repair, ODDITY_AFTER_ROOT, "the end of the root element. What follows is left out");
    else
        add_text(&repair, text, false);
    return repair.mended;
}
