#include "secret/encodings.h"

#include <stdio.h>
#include <strings.h>
#include <unistr.h>

/* The ways to spell one character. A form with lower-case hex digits also matches mixed case, so it
 * comes after the same form in upper case. */
enum form {
    FORM_UNKNOWN,
    FORM_RAW,
    FORM_URL,
    FORM_URL_LOWER,
    FORM_TWICE,
    FORM_TWICE_LOWER,
    FORM_PLUS,
    FORM_PLUS_TWICE,
    FORM_BACKSLASH,
    FORM_JSON,
    FORM_JSON_LOWER,
    FORM_ENTITY,
    FORM_DECIMAL,
    FORM_PADDED,
    FORM_HEX,
    FORM_HEX_LOWER,
    FORM_COUNT,
};

static const struct {
    const char *name;
    const char *pattern;
    enum { PER_BYTE, PER_UTF16_UNIT, PER_CHARACTER, BY_TABLE } unit;
    bool any_case;
} forms[FORM_COUNT] = {
    [FORM_RAW] = {"raw", "%c", PER_BYTE, false},
    [FORM_URL] = {"url", "%%%02X", PER_BYTE, false},
    [FORM_URL_LOWER] = {"url_lower", "%%%02x", PER_BYTE, true},
    [FORM_TWICE] = {"twice", "%%25%02X", PER_BYTE, false},
    [FORM_TWICE_LOWER] = {"twice_lower", "%%25%02x", PER_BYTE, true},
    [FORM_PLUS] = {"plus", NULL, BY_TABLE, false},
    [FORM_PLUS_TWICE] = {"plus_twice", NULL, BY_TABLE, true},
    [FORM_BACKSLASH] = {"backslash", NULL, BY_TABLE, false},
    [FORM_JSON] = {"json", "\\u%04X", PER_UTF16_UNIT, false},
    [FORM_JSON_LOWER] = {"json_lower", "\\u%04x", PER_UTF16_UNIT, true},
    [FORM_ENTITY] = {"entity", NULL, BY_TABLE, false},
    [FORM_DECIMAL] = {"decimal", "&#%u;", PER_CHARACTER, false},
    [FORM_PADDED] = {"padded", "&#%03u;", PER_CHARACTER, false},
    [FORM_HEX] = {"hex", "&#x%X;", PER_CHARACTER, false},
    [FORM_HEX_LOWER] = {"hex_lower", "&#x%x;", PER_CHARACTER, true},
};

static const struct {
    enum form form;
    char character;
    const char *spelling;
} specials[] = {
    {FORM_PLUS, ' ', "+"},          {FORM_PLUS_TWICE, ' ', "%2B"}, {FORM_BACKSLASH, '/', "\\/"},
    {FORM_BACKSLASH, '\\', "\\\\"}, {FORM_BACKSLASH, '"', "\\\""}, {FORM_BACKSLASH, '\n', "\\n"},
    {FORM_BACKSLASH, '\r', "\\r"},  {FORM_BACKSLASH, '\t', "\\t"}, {FORM_ENTITY, '&', "&amp;"},
    {FORM_ENTITY, '<', "&lt;"},     {FORM_ENTITY, '>', "&gt;"},    {FORM_ENTITY, '"', "&quot;"},
    {FORM_ENTITY, '\'', "&apos;"},
};

struct character {
    struct text bytes;
    ucs4_t code;
};

struct spelled {
    char data[32];
    size_t length; /* 0 if the form has no spelling for the character */
};

static struct character first_character(struct text text)
{
    struct character c = {.bytes.data = text.data};

    c.bytes.length = (size_t)u8_mbtouc(&c.code, (const uint8_t *)text.data, text.length);
    return c;
}

/* The character's index in encoding.own. */
static ucs4_t slot_of(struct character c)
{
    return MIN(c.code, 128);
}

static bool is_unreserved(ucs4_t code)
{
    return code > 0 && code < 128 && (is_alphanumeric((char)code) || strchr("-._~", (int)code));
}

static void add_unit(struct spelled *spelled, const char *pattern, unsigned unit)
{
    spelled->length += (size_t)snprintf(spelled->data + spelled->length,
                                        sizeof(spelled->data) - spelled->length, pattern, unit);
}

static struct spelled spell(struct character c, enum form form)
{
    struct spelled spelled = {0};
    uint16_t units[2];

    switch (forms[form].unit) {
    case PER_BYTE:
        for (size_t i = 0; i < c.bytes.length; i++)
            add_unit(&spelled, forms[form].pattern, (unsigned char)c.bytes.data[i]);
        break;
    case PER_UTF16_UNIT:
        for (int i = 0, count = u16_uctomb(units, c.code, 2); i < count; i++)
            add_unit(&spelled, forms[form].pattern, units[i]);
        break;
    case PER_CHARACTER:
        add_unit(&spelled, forms[form].pattern, c.code);
        break;
    case BY_TABLE:
        for (size_t i = 0; i < COUNT_OF(specials); i++) {
            if (specials[i].form == form && (ucs4_t)specials[i].character == c.code)
                spelled.length =
                    (size_t)(stpcpy(spelled.data, specials[i].spelling) - spelled.data);
        }
    }
    return spelled;
}

/* How much of text spells c in that form; 0 if it does not. */
static size_t spelled_length(struct character c, enum form form, struct text text)
{
    if (form == FORM_RAW) {
        text.length = MIN(text.length, c.bytes.length);
        return text_equal(text, c.bytes) ? text.length : 0;
    }
    if (text.length == 0 || (forms[form].pattern && forms[form].pattern[0] != text.data[0]))
        return 0;

    struct spelled spelled = spell(c, form);

    if (spelled.length > text.length)
        return 0;

    int difference = forms[form].any_case ? strncasecmp(text.data, spelled.data, spelled.length)
                                          : memcmp(text.data, spelled.data, spelled.length);

    return difference == 0 ? spelled.length : 0;
}

static void note(struct encoding *encoding, struct character c, enum form form)
{
    if (!is_alphanumeric(c.bytes.data[0]))
        encoding->own[slot_of(c)] = form;
    if (!is_unreserved(c.code) && forms[form].unit != BY_TABLE &&
        (encoding->usual <= FORM_RAW || forms[form].any_case))
        encoding->usual = form;
}

static const char *match(struct text secret, struct text text, struct encoding *encoding);

/* %, & and \ also begin their own escapes, so each reading is tried, and the longest match wins.
 * The same character is then read that way in the rest of the occurrence, which bounds the search.
 */
static const char *match_ambiguous(struct text secret, struct text text, struct encoding *encoding)
{
    struct character c = first_character(secret);
    const char *longest = NULL;
    struct encoding given = *encoding;

    for (enum form form = FORM_RAW; form < FORM_COUNT; form++) {
        if (spelled_length(c, form, text) == 0)
            continue;

        struct encoding trial = given;

        note(&trial, c, form);

        const char *end = match(secret, text, &trial);

        if (end && (!longest || end > longest)) {
            longest = end;
            *encoding = trial;
        }
    }
    return longest;
}

/* Where the occurrence ends, or NULL. */
static const char *match(struct text secret, struct text text, struct encoding *encoding)
{
    while (secret.length > 0) {
        struct character c = first_character(secret);
        bool ambiguous = c.code == '%' || c.code == '&' || c.code == '\\';
        enum form form = ambiguous ? encoding->own[c.code] : FORM_RAW;

        if (form == FORM_UNKNOWN)
            return match_ambiguous(secret, text, encoding);

        size_t length = spelled_length(c, form, text);

        while (length == 0 && !ambiguous && text.length > 0 &&
               encoding_may_start(c.bytes, text.data[0]) && ++form < FORM_COUNT)
            length = spelled_length(c, form, text);
        if (length == 0)
            return NULL;
        note(encoding, c, form);
        secret = text_after(secret, c.bytes.length);
        text = text_after(text, length);
    }
    return text.data;
}

size_t encoding_match(struct text secret, struct text text, struct encoding *encoding)
{
    *encoding = (struct encoding){0};

    const char *end = match(secret, text, encoding);

    return end ? (size_t)(end - text.data) : 0;
}

static enum form expected_form(bool in_link)
{
    return in_link ? FORM_URL : FORM_RAW;
}

static enum form form_by_default(ucs4_t code, enum form usual)
{
    return is_unreserved(code) ? FORM_RAW : usual;
}

void encoding_describe(const struct encoding *encoding, bool in_link, struct buffer *out)
{
    AUTO(buffer_done) struct buffer exceptions = {0};
    enum form usual = encoding->usual ? encoding->usual : expected_form(in_link);

    /* The secret may be another one when the link is used. That this one's slash was left as it is
     * does not make it safe to leave the next one's & so. */
    if (usual == FORM_RAW && in_link)
        usual = FORM_URL;
    for (ucs4_t code = 0; code < COUNT_OF(encoding->own); code++) {
        if (encoding->own[code] && encoding->own[code] != form_by_default(code, usual))
            buffer_printf(&exceptions, ",%02x=%s", code, forms[encoding->own[code]].name);
    }
    if (usual != expected_form(in_link) || exceptions.length > 0)
        buffer_printf(out, "|%s%s", forms[usual].name, buffer_string(&exceptions));
}

/* The form whose name stands at the start of text, before any comma. */
static enum form named_form(const char *text, enum form otherwise)
{
    for (enum form form = FORM_RAW; text && form < FORM_COUNT; form++) {
        if (text_is((struct text){text, strcspn(text, ",")}, forms[form].name))
            return form;
    }
    return otherwise;
}

void encoding_apply(struct text secret, struct text description, bool in_link, struct buffer *out)
{
    AUTO(buffer_done) struct buffer copy = {0};

    buffer_add(&copy, description);

    const char *described = buffer_string(&copy);
    enum form usual = named_form(described + (*described == '|'), expected_form(in_link));

    while (secret.length > 0) {
        struct character c = first_character(secret);
        char marker[16];
        int length = snprintf(marker, sizeof(marker), ",%02x=", slot_of(c));
        const char *own = strstr(described, marker);
        struct spelled spelled =
            spell(c, named_form(own ? own + length : NULL, form_by_default(c.code, usual)));

        buffer_add(out, spelled.length ? (struct text){spelled.data, spelled.length} : c.bytes);
        secret = text_after(secret, c.bytes.length);
    }
}
