#include "decode/xml/tags.h"

/* Each of these gives the length of the tag that text starts with, or 0 if it has no end. */

static size_t length_through(struct text text, size_t start, const char *closer)
{
    const char *found = memmem(text.data + start, text.length - start, closer, strlen(closer));

    return found ? (size_t)(found - text.data) + strlen(closer) : 0;
}

/* A DOCTYPE counts as ending at its [, and each declaration in it as a tag. */
static size_t length_with_quotes(struct text text)
{
    const char *end = text.data + text.length;

    for (const char *at = text.data + 1; at < end; at++) {
        if (*at == '>' || *at == '[')
            return (size_t)(at + 1 - text.data);
        if (*at == '"' || *at == '\'')
            at = memchr(at + 1, *at, (size_t)(end - at - 1));
        if (!at)
            break;
    }
    return 0;
}

static size_t length_of_literal(struct text text)
{
    if (text_starts(text, "<?"))
        return length_through(text, strlen("<?"), "?>");
    if (text_starts(text, "<!--"))
        return length_through(text, strlen("<!--"), "-->");
    if (text_starts(text, "<!["))
        return length_through(text, strlen("<!["), "]]>");
    return length_with_quotes(text);
}

bool xml_take_tag(struct text *rest, struct xml_tag *tag)
{
    const char *start = memchr(rest->data, '<', rest->length);

    if (!start)
        return false;

    struct text before = {rest->data, (size_t)(start - rest->data)};
    struct text text = text_after(*rest, before.length);
    bool literal = start[1] == '!' || start[1] == '?';
    size_t length = literal ? length_of_literal(text) : length_with_quotes(text);

    if (length == 0)
        return false;
    *tag = (struct xml_tag){TAG_START, before, {start, length}};
    if (literal)
        tag->kind = TAG_LITERAL;
    else if (start[1] == '/')
        tag->kind = TAG_END;
    else if (start[length - 2] == '/')
        tag->kind = TAG_EMPTY;
    *rest = text_after(text, length);
    return true;
}

struct text xml_tag_name(const struct xml_tag *tag)
{
    return (struct text){tag->whole.data + 1, strcspn(tag->whole.data + 1, " \t\r\n/>[")};
}
