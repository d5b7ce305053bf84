/* Reading a simple path whose names the RFC would want in quotes. */
#include "base/buffer.h"
#include "base/number.h"
#include "expr/path/path.h"

static bool read_quoted(struct arena *arena, const char **at, struct step *step)
{
    AUTO(buffer_done) struct buffer name = {0};
    char quote = *(*at)++;

    for (; **at && **at != quote; (*at)++) {
        *at += **at == '\\' && (*at)[1];
        buffer_add_char(&name, **at);
    }
    *step = (struct step){STEP_NAME, arena_copy(arena, buffer_text(&name)), 0};
    return **at && *(*at)++ == quote;
}

static bool read_bracketed(struct arena *arena, const char **at, struct step *step)
{
    *at += strspn(*at, " ");
    if (**at == '\'' || **at == '"') {
        if (!read_quoted(arena, at, step))
            return false;
    } else if (selector_take(at, "*")) {
        step->kind = STEP_ALL;
    } else {
        struct text digits = {*at, strspn(*at, "-0123456789")};

        step->kind = STEP_INDEX;
        if (!number_integer(digits, &step->index))
            return false;
        *at += digits.length;
    }
    *at += strspn(*at, " ");
    return selector_take(at, "]");
}

static bool read_step(struct arena *arena, const char **at, struct step *step)
{
    step->name = TEXT("");
    if (selector_take(at, "[") || selector_take(at, ".["))
        return read_bracketed(arena, at, step);
    if (!selector_take(at, "."))
        return false;

    struct text name = {*at, strcspn(*at, ".[]")};

    *at += name.length;
    step->kind = text_is(name, "*") ? STEP_ALL : STEP_NAME;
    step->name = arena_copy(arena, name);
    return name.length > 0;
}

bool path_read_loosely(struct arena *arena, const char *steps, struct selector *path)
{
    struct step *step = ARENA_NEW(arena, struct step, strlen(steps) / 2 + 1);
    struct selector read = {SELECTOR_PATH, path->source, .steps = step};

    for (; *steps; step++, read.step_count++) {
        if (!read_step(arena, &steps, step))
            return false;
        read.plural |= step->kind == STEP_ALL;
    }
    *path = read;
    return true;
}
