/* Only strings and brackets are followed here. The decoder checks each part in full. */
#include "decode/stream/json_cut.h"

#include "base/json/string.h"

#define SPACE " \t\r\n"

/* Each of these takes a place in a text that ends in a NUL, and gives NULL if the text ends before
 * what it looks for. */

static const char *after_string(const char *at)
{
    for (;;) {
        at = strchr(at + 1, '"');
        if (!at)
            return NULL;

        const char *escapes = at;

        while (escapes[-1] == '\\')
            escapes--;
        if ((at - escapes) % 2 == 0)
            return at + 1;
    }
}

/* The comma or bracket after a container's child. */
static const char *end_of_child(const char *at)
{
    for (size_t depth = 0; at && *at;) {
        if (*at == '"') {
            at = after_string(at);
            continue;
        }

        bool closes = *at == ']' || *at == '}';

        if (depth == 0 && (closes || *at == ','))
            return at;
        depth += *at == '[' || *at == '{';
        depth -= closes;
        at++;
    }
    return NULL;
}

static const char *after_space(const char *at)
{
    return at + strspn(at, SPACE);
}

/* The value of the first member of that name. */
static const char *find_member(const char *object, struct text wanted)
{
    AUTO(arena_done) struct arena arena = {0};

    for (const char *at = object; at && (at == object || *at == ','); at = end_of_child(at)) {
        const char *start = after_space(at + 1);
        struct text name;
        bool lossy = false;

        at = *start == '"' ? after_string(start) : NULL;
        if (!at ||
            !json_decode_string(&arena, (struct text){start, (size_t)(at - start)}, &name, &lossy))
            return NULL;
        at = after_space(at);
        if (*at == ':' && text_equal(name, wanted))
            return after_space(at + 1);
        arena_clear(&arena);
    }
    return NULL;
}

/* The container whose children are the records, or hold them. Sets how many objects it is in. */
static const char *find_list(const struct selector *path, const char *at, size_t *depth)
{
    const struct step *steps = path->steps;

    at = after_space(at);
    for (*depth = 0; at && *depth < path->step_count && steps[*depth].kind != STEP_ALL; ++*depth)
        at = steps[*depth].kind == STEP_NAME && *at == '{' ? find_member(at, steps[*depth].name)
                                                           : NULL;
    return at && (*at == '[' || (*at == '{' && *depth < path->step_count)) ? at : NULL;
}

bool json_cut(const struct decoding *decoding, struct text text, bool follows, struct cut *cut)
{
    const struct selector *path = decoding->records;
    size_t depth = 0;
    const char *list = find_list(path, text.data, &depth);

    (void)follows;
    if (!list && path->dotted)
        list = find_list(path->dotted, text.data, &depth);

    /* Under a wildcard that is not the last step, the first child is not just the names. */
    if (decoding->header_row && depth + 1 < (path->dotted ? path->dotted : path)->step_count)
        return false;

    const char *before = list && decoding->header_row ? end_of_child(list + 1) : list;
    const char *last = NULL;

    if (!before || (before != list && *before != ','))
        return false;

    /* A comma with nothing before or after it is a fault, which a cut there would hide. */
    for (const char *at = end_of_child(before + 1); at && *at == ','; at = end_of_child(at + 1)) {
        if (at != after_space(before + 1) && !strchr(",]}", *after_space(at + 1)))
            last = at;
    }
    if (!last)
        return false;
    cut->end = (size_t)(last + 1 - text.data);
    cut->dropped = 1;
    buffer_add(&cut->opening, (struct text){text.data, (size_t)(before + 1 - text.data)});
    buffer_add_char(&cut->closing, *list == '[' ? ']' : '}');
    memset(buffer_extend(&cut->closing, depth), '}', depth);
    return true;
}

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

bool jsonl_cut(const struct decoding *decoding, struct text text, bool follows, struct cut *cut)
{
    struct text lines = text_trim(text);
    const char *first_end = lines.data + strcspn(lines.data, "\r\n");
    const char *last = lines.data + lines.length;

    (void)follows;
    while (last > lines.data && !is_line_end(last[-1]))
        last--;
    if (last <= (decoding->header_row ? after_space(first_end) : first_end))
        return false;
    if (decoding->header_row) {
        /* The names are the first record, which is a line of its own only with the default path. */
        if (decoding->records->step_count > 0)
            return false;
        buffer_printf(&cut->opening, "%.*s\n", (int)(first_end - lines.data), lines.data);
    }
    cut->end = (size_t)(last - text.data);
    return true;
}
