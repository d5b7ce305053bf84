/* Input: a selector; then, from the second line, the JSON to apply it to. */
#include "decode/xpath.h"
#include "fuzz.h"

#include <inttypes.h>

static void spell_path(struct buffer *out, const struct selector *path)
{
    buffer_add_char(out, '$');
    for (const struct step *step = path->steps; step < path->steps + path->step_count; step++) {
        if (step->kind == STEP_ALL) {
            buffer_add_string(out, "[*]");
        } else if (step->kind == STEP_INDEX) {
            buffer_printf(out, "[%" PRId64 "]", step->index);
        } else {
            buffer_add_string(out, "['");
            for (const char *c = step->name.data; *c; c++)
                buffer_printf(out, "%s%c", strchr("'\\", *c) ? "\\" : "", *c);
            buffer_add_string(out, "']");
        }
    }
}

/* The plainest way to follow a path, for values that are not folded. */
static void follow(struct arena *arena, const struct value *value, const struct step *step,
                   size_t steps_left, struct value *matches)
{
    if (steps_left == 0 || !value) {
        value_put(arena, matches, NULL, value);
        return;
    }
    if (step->kind == STEP_NAME) {
        follow(arena, value_member(value, step->name.data), step + 1, steps_left - 1, matches);
        return;
    }

    int64_t place = step->index < 0 ? -(int64_t)value_count(value) : 0;

    VALUE_FOR_EACH(child, value) {
        if (step->kind == STEP_ALL || (value->type == VALUE_ARRAY && place++ == step->index))
            follow(arena, child, step + 1, steps_left - 1, matches);
    }
}

static void check_path(struct arena *arena, const struct selector *path, struct text json)
{
    AUTO(buffer_done) struct buffer spelled = {0};
    struct error err;
    const struct value *whole = json_parse(arena, json, JSON_WHOLE, &err);
    const struct value *found = selector_apply(path, whole, arena);
    struct value *matches = value_new(arena, VALUE_ARRAY);

    for (int levels = 0; levels < 3; levels++) {
        const struct value *folded = json_parse(arena, json, levels, &err);

        REQUIRE(fuzz_same_value(found, selector_apply(path, folded, arena)));
    }
    follow(arena, whole, path->steps, path->step_count, matches);
    if (!matches->child && path->dotted) {
        check_path(arena, path->dotted, json);
        return;
    }
    REQUIRE(fuzz_same_value(found, path->plural && found ? matches : matches->child));
    spell_path(&spelled, path);
    path = selector_compile(arena, spelled.data, &err);
    REQUIRE(path && fuzz_same_value(found, selector_apply(path, whole, arena)));
}

static void check_as_xpath(const struct selector *path, bool in_document)
{
    AUTO(buffer_done) struct buffer xpath = {0};

    xpath_from_selector(path, in_document, &xpath);
    REQUIRE(fuzz_is_xpath(buffer_string(&xpath)));
}

void fuzz_one(struct text input)
{
    if (!fuzz_is_setting(input))
        return;

    AUTO(arena_done) struct arena arena = {0};
    struct error err;
    const struct selector *selector =
        selector_compile(&arena, fuzz_take(&arena, &input, '\n').data, &err);

    REQUIRE(selector || err.status == PAWL_BAD_CONFIG);
    if (!selector || selector->kind != SELECTOR_PATH)
        return;
    check_path(&arena, selector, input);
    check_as_xpath(selector, true);
    check_as_xpath(selector, false);
}
