#include "expr/css_compound.h"

#include "expr/css.h"

#include <stdlib.h>
#include <strings.h>
#include <unistr.h>

#define SPACES " \t\r\n\f"
#define DIGITS "0123456789"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { MAX_NOT_DEPTH = 8, MAX_COUNT_DIGITS = 8 };

/* The positions step * n + first, for n from 0. */
struct series {
    long step, first;
};

static bool refuse(struct css_reader *reader, const char *problem)
{
    reader->problem = problem;
    return false;
}

static bool is_among(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

bool css_skip_space(struct css_reader *reader)
{
    size_t count = strspn(reader->at, SPACES);

    reader->at += count;
    return count > 0;
}

bool css_take(struct css_reader *reader, const char *word)
{
    bool found = strncasecmp(reader->at, word, strlen(word)) == 0;

    reader->at += found ? strlen(word) : 0;
    return found;
}

static bool take_closer(struct css_reader *reader, const char *closer)
{
    css_skip_space(reader);
    return css_take(reader, closer);
}

/* Reads one character, which may be escaped: browsers write the id 12 as #\31 2. */
static void read_character(struct css_reader *reader, struct buffer *out)
{
    bool escaped = reader->at[0] == '\\' && reader->at[1] != '\0';
    char hex[7] = "";
    uint8_t bytes[4];

    reader->at += escaped;
    if (escaped)
        memcpy(hex, reader->at, MIN(strspn(reader->at, DIGITS "abcdefABCDEF"), sizeof(hex) - 1));
    if (!hex[0]) {
        buffer_add_char(out, *reader->at++);
        return;
    }
    reader->at += strlen(hex);
    reader->at += is_among(*reader->at, SPACES);

    int length = u8_uctomb(bytes, (ucs4_t)strtoul(hex, NULL, 16), sizeof(bytes));

    buffer_add(out, length > 0 && bytes[0] ? (struct text){(char *)bytes, (size_t)length}
                                           : TEXT("\xEF\xBF\xBD"));
}

static bool at_identifier(const struct css_reader *reader)
{
    return is_among(*reader->at, LOWER UPPER DIGITS "-_\\") || (unsigned char)*reader->at >= 0x80;
}

static bool read_identifier(struct css_reader *reader, struct buffer *out)
{
    while (at_identifier(reader))
        read_character(reader, out);
    return out->length > 0;
}

static bool read_string(struct css_reader *reader, struct buffer *out)
{
    if (!is_among(*reader->at, "\"'"))
        return read_identifier(reader, out);

    const char quote[] = {*reader->at++, '\0'};

    while (*reader->at && *reader->at != quote[0])
        read_character(reader, out);
    return css_take(reader, quote);
}

/* Adds string as an XPath literal. Those have no escapes, so a quote in it needs special care. */
static void add_literal(struct buffer *out, const char *string)
{
    bool pieces = strchr(string, '\'');

    buffer_add_string(out, pieces ? "concat('" : "'");
    for (; *string; string++)
        buffer_add(out, *string == '\'' ? TEXT("',\"'\",'") : (struct text){string, 1});
    buffer_add_string(out, pieces ? "')" : "'");
}

/* The format is not known here: HTML has its names in lower case, and XML drops their prefixes. */
static void add_name(struct buffer *step, struct buffer *name)
{
    const char *colon = strrchr(name->data, ':');

    if (is_among(name->data[0], LOWER) && strspn(name->data, LOWER DIGITS "-_") == name->length) {
        buffer_add_string(step, name->data);
        return;
    }
    buffer_add_string(step, "*[name()=");
    add_literal(step, colon ? colon + 1 : name->data);
    for (char *c = name->data; *c; c++)
        *c = (char)(is_among(*c, UPPER) ? *c - 'A' + 'a' : *c);
    buffer_add_string(step, " or name()=");
    add_literal(step, name->data);
    buffer_add_char(step, ']');
}

bool css_read_name(struct css_reader *reader, struct buffer *step)
{
    AUTO(buffer_done) struct buffer name = {0};
    AUTO(buffer_done) struct buffer prefix = {0};

    if (!read_identifier(reader, &name))
        return false;
    if (strchr(name.data, ':'))
        buffer_add(&prefix, (struct text){name.data, strcspn(name.data, ":")});
    if (reader->at[0] == '|' && reader->at[1] != '=') {
        reader->at++;
        buffer_add(&prefix, buffer_text(&name));
        buffer_truncate(&name, 0);
        if (!read_identifier(reader, &name))
            return false;
    }
    add_name(step, &name);
    if (prefix.length > 0) {
        buffer_add_string(step, "[" CSS_HAS_PREFIX "(");
        add_literal(step, prefix.data);
        buffer_add_string(step, ")]");
    }
    return true;
}

/* In a test, % stands for the value. */
static const struct comparison {
    const char *sign, *test;
    bool matches_empty;
} comparisons[] = {
    {"=", ".=%", true},
    {"~=", "contains(.,%) and contains(concat(' ',normalize-space(),' '),concat(' ',%,' '))",
     false},
    {"|=", "starts-with(concat(.,'-'),concat(%,'-'))", true},
    {"^=", "starts-with(.,%)", false},
    {"$=", "substring(.,string-length()-string-length(%)+1)=%", false},
    {"*=", "contains(.,%)", false},
};
enum { EQUALS, HAS_WORD };

static void add_comparison(struct buffer *step, const struct comparison *comparison,
                           const char *value)
{
    buffer_add_char(step, '[');
    for (const char *c = *value || comparison->matches_empty ? comparison->test : "false()"; *c;
         c++) {
        if (*c == '%')
            add_literal(step, value);
        else
            buffer_add_char(step, *c);
    }
    buffer_add_char(step, ']');
}

static bool read_shorthand(struct css_reader *reader, const char *attribute, int comparison,
                           struct buffer *step)
{
    AUTO(buffer_done) struct buffer value = {0};

    if (!read_identifier(reader, &value))
        return false;
    buffer_printf(step, "[@%s", attribute);
    add_comparison(step, &comparisons[comparison], value.data);
    buffer_add_char(step, ']');
    return true;
}

static bool read_attribute(struct css_reader *reader, struct buffer *step)
{
    AUTO(buffer_done) struct buffer value = {0};

    buffer_add_string(step, "[@");
    css_skip_space(reader);
    if (!css_read_name(reader, step))
        return false;
    css_skip_space(reader);
    for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
        if (!css_take(reader, comparisons[i].sign))
            continue;
        css_skip_space(reader);
        if (!read_string(reader, &value))
            return false;
        add_comparison(step, &comparisons[i], buffer_string(&value));
        break;
    }
    buffer_add_char(step, ']');
    return take_closer(reader, "]");
}

static long read_sign(struct css_reader *reader)
{
    css_skip_space(reader);

    long sign = css_take(reader, "-") ? -1 : css_take(reader, "+");

    css_skip_space(reader);
    return sign;
}

static bool read_count(struct css_reader *reader, long *count)
{
    size_t length = strspn(reader->at, DIGITS);

    if (length == 0 || length > MAX_COUNT_DIGITS)
        return false;
    *count = strtol(reader->at, NULL, 10);
    reader->at += length;
    return true;
}

static bool read_series(struct css_reader *reader, struct series *series)
{
    long count = 1;

    css_skip_space(reader);
    *series = (struct series){2, css_take(reader, "odd")};
    if (series->first || css_take(reader, "even"))
        return true;

    long sign = read_sign(reader) < 0 ? -1 : 1;
    bool counted = read_count(reader, &count);

    if (!css_take(reader, "n")) {
        *series = (struct series){0, sign * count};
        return counted;
    }
    series->step = sign * count;
    sign = read_sign(reader);
    if (sign != 0 && !read_count(reader, &count))
        return false;
    series->first = sign * count;
    return true;
}

/* Counting all of an element's siblings is slow in a long list. So a limit on its position is
 * tested by asking whether the nth sibling exists. */
static void add_position(struct buffer *step, const char *side, const char *test,
                         struct series series)
{
    if (series.step >= 0 && series.first > 1)
        buffer_printf(step, "[%s-sibling::%s[%ld]]", side, test, series.first - 1);
    if (series.step <= 0 && series.first < 1)
        buffer_add_string(step, "[false()]");
    else if (series.step <= 0)
        buffer_printf(step, "[not(%s-sibling::%s[%ld])]", side, test, series.first);
    if (labs(series.step) <= 1)
        return;
    if (strcmp(side, "preceding") == 0 && strcmp(test, "*") == 0)
        buffer_add_string(step, "[(" CSS_SIBLINGS_BEFORE "()");
    else
        buffer_printf(step, "[(count(%s-sibling::%s)", side, test);
    buffer_printf(step, " - %ld) mod %ld = 0]", series.first - 1, labs(series.step));
}

/* :first-child to :nth-last-of-type(2n+1). type is the compound's node test. */
static bool read_position(struct css_reader *reader, const char *type, struct buffer *step)
{
    struct css_reader start = *reader;
    struct series series = {0, 1};
    bool nth = css_take(reader, "nth-");
    bool only = !nth && css_take(reader, "only-");
    bool last = !only && css_take(reader, "last-");
    bool known = nth || only || last || css_take(reader, "first-");
    bool of_type = css_take(reader, "of-type");

    if (!known || !(of_type || css_take(reader, "child"))) {
        *reader = start;
        return refuse(reader, "this pseudo-class is not supported");
    }
    if (of_type && strcmp(type, "*") == 0)
        return refuse(reader, "-of-type needs an element's name before it");
    if (nth && !(css_take(reader, "(") && read_series(reader, &series) && take_closer(reader, ")")))
        return false;
    if (!last)
        add_position(step, "preceding", of_type ? type : "*", series);
    if (last || only)
        add_position(step, "following", of_type ? type : "*", series);
    return true;
}

static bool read_parts(struct css_reader *reader, const char *outer_type, struct buffer *step);

static bool read_negation(struct css_reader *reader, const char *type, struct buffer *step)
{
    if (++reader->depth > MAX_NOT_DEPTH)
        return refuse(reader, ":not is nested too deeply");
    do {
        buffer_add_string(step, "[not(self::");
        css_skip_space(reader);
        if (!read_parts(reader, type, step))
            return false;
        buffer_add_string(step, ")]");
    } while (take_closer(reader, ","));
    reader->depth--;
    return css_take(reader, ")");
}

static bool read_pseudo_class(struct css_reader *reader, const char *type, struct buffer *step)
{
    if (css_take(reader, "not("))
        return read_negation(reader, type, step);
    if (css_take(reader, "root"))
        buffer_add_string(step, "[not(parent::*)]");
    else if (css_take(reader, "empty"))
        buffer_add_string(step, "[not(* or text())]");
    else
        return read_position(reader, type, step);
    return true;
}

static bool read_parts(struct css_reader *reader, const char *outer_type, struct buffer *step)
{
    AUTO(buffer_done) struct buffer type = {0};
    const char *start = reader->at;
    bool valid = true;

    if (css_take(reader, "*") || !at_identifier(reader))
        buffer_add_string(&type, outer_type);
    else
        valid = css_read_name(reader, &type);
    buffer_add(step, buffer_text(&type));
    while (valid) {
        if (css_take(reader, "#"))
            valid = read_shorthand(reader, "id", EQUALS, step);
        else if (css_take(reader, "."))
            valid = read_shorthand(reader, "class", HAS_WORD, step);
        else if (css_take(reader, "["))
            valid = read_attribute(reader, step);
        else if (strncmp(reader->at, "::", 2) != 0 && css_take(reader, ":"))
            valid = read_pseudo_class(reader, type.data, step);
        else
            break;
    }
    return valid && reader->at > start;
}

bool css_read_compound(struct css_reader *reader, struct buffer *step)
{
    return read_parts(reader, "*", step);
}
