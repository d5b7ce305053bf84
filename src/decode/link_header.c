#include "decode/link_header.h"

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

static bool names(struct text relations, const char *wanted)
{
    while (relations.length > 0) {
        if (text_is_word(take_until(&relations, " \t'"), wanted))
            return true;
        relations = text_after(relations, relations.length > 0);
    }
    return false;
}

/* Only the first rel counts, and an anchor makes it a link from something other than this page. */
static bool take_parameters(struct text *rest, const char *relation)
{
    bool has_rel = false;
    bool is_wanted = false;
    bool anchored = false;

    while (take_char(rest, ';')) {
        struct text name = text_trim(take_until(rest, "=;,"));
        struct text value = take_char(rest, '=') ? take_value(rest) : TEXT("");

        if (text_is_word(name, "rel") && !has_rel) {
            has_rel = true;
            is_wanted = names(value, relation);
        }
        anchored |= text_is_word(name, "anchor") && value.length > 0;
    }
    return is_wanted && !anchored;
}

/* Some servers leave the brackets out, and to pass over their link would lose the later pages. */
bool link_header_find(struct text header, const char *relation, struct text *target)
{
    while (header.length > 0) {
        bool bracketed = take_char(&header, '<');

        *target = text_trim(take_until(&header, bracketed ? ">" : ";<"));
        if ((!bracketed || take_char(&header, '>')) && take_parameters(&header, relation))
            return true;
        take_until(&header, ",<");
        take_char(&header, ',');
    }
    return false;
}
