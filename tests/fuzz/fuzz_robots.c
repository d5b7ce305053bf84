/* Input: a request's path and query; then, from the second line, a robots.txt. */
#include "fuzz.h"
#include "net/throttle/robots_rules.h"

#include <fnmatch.h>

#define PLAIN "abcdefghijklmnopqrstuvwxyz0123456789/.=&"

static bool forbids(struct arena *arena, struct text file, struct text target)
{
    struct robots_rules rules = robots_parse(file, arena);
    const char *line = robots_forbidding_line(&rules, target);

    REQUIRE(rules.delay >= 0);
    REQUIRE(!line || (text_contains(file, text_of(line)) && strncasecmp(line, "disallow", 8) == 0));
    return line;
}

/* With a byte order mark, CRLF and a comment on each line. */
static void add_as_saved_elsewhere(struct buffer *out, struct text file)
{
    if (!text_starts(file, "\xEF\xBB\xBF"))
        buffer_add_string(out, "\xEF\xBB\xBF");
    for (size_t i = 0; i < file.length; i++) {
        if (file.data[i] == '\n')
            buffer_add_string(out, " # Allow: /\r");
        buffer_add_char(out, file.data[i]);
    }
}

/* Where nothing needs escaping, a rule matches as the C library's wildcards do. */
static void check_wildcards(struct arena *arena, const char *pattern, const char *target)
{
    size_t length = strspn(pattern, PLAIN "*");
    bool anchored = pattern[length] == '$';

    if (length == 0 || target[strspn(target, PLAIN)] || strcmp(target, "/robots.txt") == 0)
        return;

    const char *file =
        arena_printf(arena, "User-agent: *\nDisallow: %.*s", (int)length + anchored, pattern);
    const char *glob = arena_printf(arena, "%.*s%s", (int)length, pattern, anchored ? "" : "*");

    REQUIRE(forbids(arena, text_of(file), text_of(target)) == (fnmatch(glob, target, 0) == 0));
}

void fuzz_one(struct text input)
{
    AUTO(arena_done) struct arena arena = {0};
    AUTO(buffer_done) struct buffer other = {0};
    struct text target = fuzz_take(&arena, &input, '\n');

    add_as_saved_elsewhere(&other, input);
    REQUIRE(forbids(&arena, input, target) == forbids(&arena, buffer_text(&other), target));
    check_wildcards(&arena, fuzz_take(&arena, &input, '\n').data, target.data);
}
