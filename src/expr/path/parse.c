/* Reading a path by the RFC's grammar. */
#include "base/json/string.h"
#include "base/number.h"
#include "expr/path/parser.h"

#include "base/buffer.h"

/* The greatest integer that every reader of JSON agrees on. */
#define MAX_INDEX ((INT64_C(1) << 53) - 1)

void parser_skip_blanks(struct parser *parser)
{
    parser->at += strspn(parser->at, " \t\r\n");
}

bool parser_take(struct parser *parser, const char *word)
{
    bool found = strncmp(parser->at, word, strlen(word)) == 0;

    parser->at += found ? strlen(word) : 0;
    return found;
}

static bool is_escape(const char *at, char quote)
{
    if (at[0] == 'u')
        return strspn(at + 1, "0123456789abcdefABCDEF") >= 4;
    return at[0] == quote || (at[0] && strchr("bfnrt/\\", at[0]));
}

/* The escapes are JSON's, but for the quotes. So it is written again as JSON, and read as that. */
bool parse_string(struct parser *parser, struct text *string)
{
    AUTO(buffer_done) struct buffer json = {0};
    char quote = *parser->at++;
    bool lossy = false;

    buffer_add_char(&json, '"');
    for (; *parser->at != quote; parser->at++) {
        bool escaped = *parser->at == '\\';

        if ((unsigned char)*parser->at < ' ' || (escaped && !is_escape(parser->at + 1, quote)))
            return false;
        parser->at += escaped;
        if (*parser->at == '"' || (escaped && *parser->at != '\''))
            buffer_add_char(&json, '\\');
        buffer_add_char(&json, *parser->at);
    }
    parser->at++;
    buffer_add_char(&json, '"');
    return json_decode_string(parser->arena, buffer_text(&json), string, &lossy) > 0 && !lossy;
}

static bool parse_optional_integer(struct parser *parser, int64_t *integer, bool *given)
{
    struct text digits = {parser->at, strspn(parser->at, "-0123456789")};

    *given = digits.length > 0;
    if (*given &&
        (!number_integer(digits, integer) || *integer > MAX_INDEX || *integer < -MAX_INDEX))
        return false;
    parser->at += digits.length;
    parser_skip_blanks(parser);
    return true;
}

static bool parse_index_or_slice(struct parser *parser, struct choice *choice)
{
    bool has_stride = false;

    if (!parse_optional_integer(parser, &choice->start, &choice->has_start))
        return false;
    if (!parser_take(parser, ":")) {
        choice->step = (struct step){STEP_INDEX, TEXT(""), choice->start};
        return choice->has_start;
    }
    choice->kind = CHOICE_SLICE;
    choice->stride = 1;
    parser_skip_blanks(parser);
    if (!parse_optional_integer(parser, &choice->end, &choice->has_end))
        return false;
    if (!parser_take(parser, ":"))
        return true;
    parser_skip_blanks(parser);
    return parse_optional_integer(parser, &choice->stride, &has_stride);
}

static bool parse_wildcard(struct parser *parser, struct choice *choice)
{
    if (!parser_take(parser, "*"))
        return false;
    choice->step = (struct step){STEP_ALL, TEXT(""), 0};
    return true;
}

static bool parse_choice(struct parser *parser, struct choice *choice)
{
    if (*parser->at == '\'' || *parser->at == '"')
        return parse_string(parser, &choice->step.name);
    if (!parser_take(parser, "?"))
        return parse_wildcard(parser, choice) || parse_index_or_slice(parser, choice);
    choice->kind = CHOICE_FILTER;
    choice->filter = parse_filter(parser);
    return choice->filter;
}

static bool parse_brackets(struct parser *parser, struct segment *segment)
{
    const struct choice **link = &segment->choices;

    do {
        struct choice *choice = ARENA_NEW(parser->arena, struct choice, 1);

        *link = choice;
        link = &choice->next;
        parser_skip_blanks(parser);
        if (!parse_choice(parser, choice))
            return false;
        parser_skip_blanks(parser);
    } while (parser_take(parser, ","));
    return parser_take(parser, "]");
}

static bool may_stand_in_name(unsigned char c, bool first)
{
    return c > 127 || c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z') ||
           (!first && c >= '0' && c <= '9');
}

/* Reads what follows a dot. */
static bool parse_shorthand(struct parser *parser, struct segment *segment)
{
    struct choice *choice = ARENA_NEW(parser->arena, struct choice, 1);
    struct text name = {parser->at, 0};

    segment->choices = choice;
    if (parse_wildcard(parser, choice))
        return true;
    while (may_stand_in_name((unsigned char)name.data[name.length], name.length == 0))
        name.length++;
    choice->step.name = arena_copy(parser->arena, name);
    if (name.length == 0 || name.data[name.length] == '-') {
        parser->problem = "a name with more than letters, digits and _ is written as ['name']";
        return false;
    }
    parser->at += name.length;
    return true;
}

static bool parse_segment(struct parser *parser, struct segment *segment)
{
    segment->descends = parser_take(parser, "..");
    if (parser_take(parser, "["))
        return parse_brackets(parser, segment);
    parser->at += !segment->descends;
    return parse_shorthand(parser, segment);
}

static bool is_one_step(const struct segment *segment)
{
    return !segment->descends && !segment->choices->next && segment->choices->kind == CHOICE_STEP;
}

bool parse_query(struct parser *parser, struct query *query)
{
    const struct segment **link = &query->segments;

    query->from_root = *parser->at++ == '$';
    query->singular = true;
    for (;;) {
        const char *end = parser->at;

        parser_skip_blanks(parser);
        if (*parser->at != '.' && *parser->at != '[') {
            parser->at = end;
            return true;
        }

        struct segment *segment = ARENA_NEW(parser->arena, struct segment, 1);

        *link = segment;
        link = &segment->next;
        if (!parse_segment(parser, segment))
            return false;
        query->singular &= is_one_step(segment) && segment->choices->step.kind != STEP_ALL;
    }
}

/* Gives outline a step for each segment, and says whether that loses nothing. */
static bool write_outline(struct arena *arena, const struct query *query, struct selector *outline)
{
    struct step *steps = ARENA_NEW(arena, struct step, strlen(outline->source) / 2 + 1);
    bool exact = true;

    outline->steps = steps;
    for (const struct segment *segment = query->segments; segment; segment = segment->next) {
        bool is_step = segment->choices->kind == CHOICE_STEP;

        *steps = is_step ? segment->choices->step : (struct step){STEP_ALL, TEXT(""), 0};
        outline->plural |= steps++->kind == STEP_ALL;
        outline->step_count++;
        exact &= is_one_step(segment);
    }
    return exact;
}

bool path_read(struct arena *arena, struct selector *path, struct error *err)
{
    struct parser parser = {.at = path->source, .arena = arena};
    struct query *query = ARENA_NEW(arena, struct query, 1);
    struct selector *outline = ARENA_NEW(arena, struct selector, 1);

    if (!parse_query(&parser, query) || *parser.at)
        return path_read_loosely(arena, path->source + 1, path) ||
               error_set(err, PAWL_BAD_CONFIG, "cannot read the path \"%s\" at \"%s\"; %s",
                         path->source, parser.at,
                         parser.problem ? parser.problem
                                        : "a step is .name, ['name'], [0], [*], [1:3], ..name or "
                                          "a filter such as [?@.rel == 'next']");
    outline->source = path->source;
    if (write_outline(arena, query, outline))
        *path = *outline;
    else
        *path = (struct selector){SELECTOR_QUERY, path->source, .plural = true, .query = query,
                                  .outline = outline};
    return true;
}

bool query_ends_in_filter(const struct selector *query)
{
    const struct segment *last = query->query->segments;

    while (last->next)
        last = last->next;
    return last->choices->kind == CHOICE_FILTER;
}
