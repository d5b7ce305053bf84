#include "net/throttle/robots_rules.h"

#include "base/buffer.h"
#include "base/number.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
struct robots_rule {
    struct text pattern;
    bool allows;
    const char *line;
    const struct robots_rule *next;
};

enum audience { FOR_ANYONE, FOR_PAWL, AUDIENCES };

struct parser {
    struct robots_rules rules[AUDIENCES];
    bool addressed[AUDIENCES]; /* by the current group */
    bool pawl_is_named, group_has_rules;
    struct arena *arena;
};

/* One spelling for each URL: all is escaped but unreserved characters and the delimiters of its
 * parts. In a pattern, * and a final $ keep their meaning. */
static void add_normal(struct buffer *out, struct text text, bool is_pattern)
{
    const char *delimiters = "/?&=";

    for (size_t i = 0; i < text.length; i++) {
        const unsigned char *at = (const unsigned char *)text.data + i;
        bool escaped = at[0] == '%' && i + 2 < text.length && isxdigit(at[1]) && isxdigit(at[2]);
        int c = escaped ? (int)strtol((char[]){(char)at[1], (char)at[2], 0}, NULL, 16) : at[0];
        bool visible = c > ' ' && c < 0x7F;
        bool unreserved = visible && (isalnum(c) || strchr("-._~", c));
        bool special = is_pattern && (c == '*' || (c == '$' && i + 1 == text.length));

        if (unreserved || (!escaped && visible && (special || strchr(delimiters, c))))
            buffer_add_char(out, (char)c);
        else
            buffer_printf(out, "%%%02X", (unsigned)c);
        if (at[0] == '?')
            delimiters = "?&=";
        i += escaped ? 2 : 0;
    }
}

static void read_agent(struct parser *parser, struct text agent)
{
    struct text token = {agent.data, 0};

    while (token.length < agent.length && !strchr("/ \t", agent.data[token.length]))
        token.length++;
    if (parser->group_has_rules)
        parser->group_has_rules = parser->addressed[FOR_ANYONE] = parser->addressed[FOR_PAWL] =
            false;
    parser->addressed[FOR_ANYONE] |= text_is_word(token, "*");
    parser->addressed[FOR_PAWL] |= text_is_word(token, "pawl");
    parser->pawl_is_named |= parser->addressed[FOR_PAWL];
}

static void add_rule(struct robots_rules *rules, struct text line, struct text pattern, bool allows,
                     struct arena *arena)
{
    AUTO(buffer_done) struct buffer normal = {0};
    struct robots_rule *rule = ARENA_NEW(arena, struct robots_rule, 1);

    add_normal(&normal, pattern, true);
    *rule = (struct robots_rule){arena_copy(arena, buffer_text(&normal)), allows,
                                 arena_copy(arena, line).data, rules->first};
    rules->first = rule;
}

static void read_line(struct parser *parser, struct text line)
{
    const char *comment = memchr(line.data, '#', line.length);

    line =
        text_trim((struct text){line.data, comment ? (size_t)(comment - line.data) : line.length});

    const char *colon = memchr(line.data, ':', line.length);

    if (!colon)
        return;

    struct text key = text_trim((struct text){line.data, (size_t)(colon - line.data)});
    struct text value = text_trim(text_after(line, (size_t)(colon - line.data) + 1));
    bool is_rule = text_is_word(key, "allow") || text_is_word(key, "disallow");

    if (text_is_word(key, "user-agent"))
        read_agent(parser, value);
    parser->group_has_rules |= is_rule;
    for (int audience = 0; audience < AUDIENCES; audience++) {
        struct robots_rules *rules = &parser->rules[audience];

        if (parser->addressed[audience] && is_rule && value.length > 0)
            add_rule(rules, line, value, text_is_word(key, "allow"), parser->arena);

        /* A delay does not end a group (RFC 9309, 2.2.4), so a later one may be another agent's. */
        if (parser->addressed[audience] && text_is_word(key, "crawl-delay") && rules->delay == 0)
            rules->delay = fmax(0, number_real(value));
    }
}

struct robots_rules robots_parse(struct text file, struct arena *arena)
{
    struct parser parser = {.arena = arena};
    size_t start = text_starts(file, "\xEF\xBB\xBF") ? 3 : 0;

    for (size_t end = start; end <= MIN(file.length, ROBOTS_MAX_SIZE); end++) {
        if (end < file.length && file.data[end] != '\n' && file.data[end] != '\r')
            continue;
        read_line(&parser, (struct text){file.data + start, end - start});
        start = end + 1;
    }
    return parser.rules[parser.pawl_is_named ? FOR_PAWL : FOR_ANYONE];
}

/* The earliest place for each piece between stars is always the best, so nothing backtracks. */
static bool matches(struct text pattern, struct text target)
{
    bool anchored = pattern.data[pattern.length - 1] == '$';

    pattern.length -= anchored;
    for (bool first = true;; first = false) {
        const char *star = memchr(pattern.data, '*', pattern.length);
        struct text piece = {pattern.data, star ? (size_t)(star - pattern.data) : pattern.length};

        if (piece.length > target.length)
            return false;
        if (!star && anchored)
            return text_equal(first ? target : text_after(target, target.length - piece.length),
                              piece);

        const char *found =
            memmem(target.data, first ? piece.length : target.length, piece.data, piece.length);

        if (!found || !star)
            return found;
        target = text_after(target, (size_t)(found - target.data) + piece.length);
        pattern = text_after(pattern, piece.length + 1);
    }
}

const char *robots_forbidding_line(const struct robots_rules *rules, struct text target)
{
    AUTO(buffer_done) struct buffer normal = {0};
    const struct robots_rule *best = NULL;

    if (text_is(target, "/robots.txt"))
        return NULL;
    add_normal(&normal, target, false);
    for (const struct robots_rule *rule = rules->first; rule; rule = rule->next) {
        bool outranks = !best || rule->pattern.length > best->pattern.length ||
                        (rule->pattern.length == best->pattern.length && rule->allows);

        if (outranks && matches(rule->pattern, buffer_text(&normal)))
            best = rule;
    }
    return best && !best->allows ? best->line : NULL;
}
