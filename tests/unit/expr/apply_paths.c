/* Reads lines of {"selector": ..., "document": ...}. For each it writes one line: the path's
 * matches as an array, for the document folded and then built whole, or else why it is no path. */
#include "base/json.h"
#include "base/memory.h"
#include "expr/path/path.h"

#include <stdio.h>

static const struct value *matches_of(const struct selector *path, const struct value *root,
                                      struct arena *arena)
{
    struct value *list = value_new(arena, VALUE_ARRAY);
    const struct value *found = NULL;
    struct error err;

    if (path->kind == SELECTOR_PATH)
        found = selector_apply(path, root, arena);
    else if (!query_apply(path, root, arena, &found, &err))
        return value_string(arena, text_of(err.message));
    if (found && path->plural)
        return found;
    value_put(arena, list, NULL, found);
    return list;
}

static const struct value *answer(const struct value *task, struct arena *arena)
{
    struct text source = value_member(task, "selector")->text;
    const struct value *document = value_member(task, "document");
    struct value *results = value_new(arena, VALUE_ARRAY);
    struct error err;

    /* The loader refuses a NUL in any setting. */
    if (strlen(source.data) < source.length)
        return value_string(arena, TEXT("a NUL"));

    const struct selector *path = selector_compile(arena, source.data, &err);

    if (!path)
        return value_string(arena, text_of(err.message));
    if (path->step_count == 1 && text_equal(path->steps->name, source))
        return value_string(arena, TEXT("the name of a field"));
    value_put(arena, results, NULL, matches_of(path, document, arena));
    value_put(arena, results, NULL,
              matches_of(path, json_unfold(arena, document, JSON_WHOLE), arena));
    return results;
}

int main(void)
{
    AUTO(arena_done) struct arena arena = {0};
    AUTO(free_at) char *line = NULL;
    struct error err;

    for (size_t size = 0; getline(&line, &size, stdin) > 0; arena_clear(&arena)) {
        const struct value *task = json_parse(&arena, text_of(line), 1, &err);

        if (!task)
            return EXIT_FAILURE;
        puts(json_print(&arena, answer(task, &arena)).data);
    }
    return EXIT_SUCCESS;
}
