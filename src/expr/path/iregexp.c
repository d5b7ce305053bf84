/* Checks that a pattern is an I-Regexp, and writes it in PCRE2's syntax. That the parentheses pair
 * up is checked here too, since the pattern is put inside another pair. */
#include "base/buffer.h"
#include "expr/path/tree.h"

#define DIGITS "0123456789"

static bool is_among(char c, const char *characters)
{
    return c && strchr(characters, c);
}

static bool is_category(struct text name)
{
    static const char *const categories[] = {"Llmotu", "Mcen",  "Ndlo", "Pcdefios",
                                             "Zlps",   "Sckmo", "Ccfno"};

    for (size_t i = 0; name.length > 0 && name.length <= 2 && i < COUNT_OF(categories); i++) {
        if (name.data[0] == categories[i][0])
            return name.length == 1 || is_among(name.data[1], categories[i] + 1);
    }
    return false;
}

/* These give the length of what starts at at, in a text that ends in a NUL; 0 if it is not valid.
 */
static size_t escape_length(const char *at)
{
    if (!is_among(at[1], "pP") || at[2] != '{')
        return is_among(at[1], "()*+-.?[\\]^nrt{|}") ? 2 : 0;

    struct text name = {at + 3, strcspn(at + 3, "}")};

    return is_category(name) && name.data[name.length] ? name.length + 4 : 0;
}

static size_t quantifier_length(const char *at)
{
    if (*at != '{')
        return 1;

    size_t length = 1 + strspn(at + 1, DIGITS);

    if (length > 1 && at[length] == ',')
        length += 1 + strspn(at + length + 1, DIGITS);
    return length > 1 && at[length] == '}' ? length + 1 : 0;
}

static size_t add_class(struct buffer *out, struct text rest)
{
    size_t first = rest.data[1] == '^' ? 2 : 1;

    buffer_add(out, (struct text){rest.data, first});
    for (size_t at = first, length = 0; at < rest.length; at += length) {
        char c = rest.data[at];

        length = c == '\\' ? escape_length(rest.data + at) : 1;
        if (length == 0 || c == '[' || (c == ']' && at == first))
            return 0;
        /* PCRE2 would take [:a:] for a POSIX class. */
        buffer_add_string(out, is_among(c, ":.=") ? "\\" : "");
        buffer_add(out, (struct text){rest.data + at, length});
        if (c == ']')
            return at + 1;
    }
    return 0;
}

static size_t add_piece(struct buffer *out, struct text rest, bool follows_atom)
{
    char c = rest.data[0];
    size_t length = 1;

    if (c == '[')
        return add_class(out, rest);
    if (c == '\\')
        length = escape_length(rest.data);
    else if (is_among(c, "*+?{"))
        length = follows_atom ? quantifier_length(rest.data) : 0;
    else if (is_among(c, "]}"))
        length = 0;
    if (is_among(c, ".($"))
        buffer_add_string(out, c == '.' ? "[^\\n\\r]" : c == '(' ? "(?:" : "\\z");
    else
        buffer_add(out, (struct text){rest.data, length});
    return length;
}

const struct regex *iregexp_compile(struct arena *arena, struct text pattern, bool whole)
{
    AUTO(buffer_done) struct buffer out = {0};
    struct error ignored;
    bool follows_atom = false;
    int64_t depth = 0;

    buffer_add_string(&out, whole ? "\\A(?:" : "(?:");
    while (pattern.length > 0) {
        char c = pattern.data[0];
        size_t length = add_piece(&out, pattern, follows_atom);

        depth += (c == '(') - (c == ')');
        if (length == 0 || depth < 0)
            return NULL;
        follows_atom = !is_among(c, "*+?{(|");
        pattern = text_after(pattern, length);
    }
    buffer_add_string(&out, whole ? ")\\z" : ")");
    return regex_compile(arena, buffer_text(&out), &ignored);
}
