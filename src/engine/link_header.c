#include "engine/link_header.h"

#include <strings.h>

static bool is_word(struct text text, const char *word)
{
    return text.length == strlen(word) && strncasecmp(text.data, word, text.length) == 0;
}

/* Takes what comes before the first of stops, and leaves rest at that character. */
static struct text take_until(struct text *rest, const char *stops)
{
    struct text taken = {rest->data, 0};

    while (taken.length < rest->length && !strchr(stops, rest->data[taken.length]))
        taken.length++;
    *rest = text_after(*rest, taken.length);
    return taken;
}

static bool take_char(struct text *rest, char wanted)
{
    *rest = text_trim(*rest);
    if (rest->length == 0 || rest->data[0] != wanted)
        return false;
    *rest = text_after(*rest, 1);
    return true;
}

static struct text take_value(struct text *rest)
{
    if (!take_char(rest, '"'))
        return text_trim(take_until(rest, ";,"));

    size_t length = 0;

    while (length < rest->length && rest->data[length] != '"')
        length += rest->data[length] == '\\' ? 2 : 1;

    struct text value = {rest->data, MIN(length, rest->length)};

    *rest = text_after(*rest, MIN(length + 1, rest->length));
    return value;
}

static bool names_next(struct text relations)
{
    while (relations.length > 0) {
        if (is_word(take_until(&relations, " \t'"), "next"))
            return true;
        relations = text_after(relations, relations.length > 0);
    }
    return false;
}

/* Only the first rel counts, and an anchor makes it a link from something other than this page. */
static bool take_parameters(struct text *rest)
{
    bool has_rel = false;
    bool is_next = false;
    bool anchored = false;

    while (take_char(rest, ';')) {
        struct text name = text_trim(take_until(rest, "=;,"));
        struct text value = take_char(rest, '=') ? take_value(rest) : TEXT("");

        if (is_word(name, "rel") && !has_rel) {
            has_rel = true;
            is_next = names_next(value);
        }
        anchored |= is_word(name, "anchor") && value.length > 0;
    }
    return is_next && !anchored;
}

bool link_header_next(struct text header, struct text *target)
{
    while (take_until(&header, "<"), take_char(&header, '<')) {
        struct text link = text_trim(take_until(&header, ">"));

        if (take_char(&header, '>') && take_parameters(&header)) {
            *target = link;
            return true;
        }
    }
    return false;
}
