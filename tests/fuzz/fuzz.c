#include "fuzz.h"

#include "base/memory.h"
#include "expr/selector.h"

#include <stdio.h>
#include <unistr.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(free_at) char *copy = memory_zeroed(MAX(size, 1));

    fuzz_one((struct text){memcpy(copy, data, size), size});
    return 0;
}

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
    abort();
}

struct text fuzz_take(struct arena *arena, struct text *input, char separator)
{
    const char *end = memchr(input->data, separator, input->length);
    struct text taken = {input->data, end ? (size_t)(end - input->data) : input->length};

    *input = text_after(*input, taken.length + (end != NULL));
    return arena_copy(arena, taken);
}

bool fuzz_is_utf8(struct text text)
{
    return !u8_check((const uint8_t *)text.data, text.length);
}

bool fuzz_is_setting(struct text text)
{
    return fuzz_is_utf8(text) && !memchr(text.data, '\0', text.length);
}

bool fuzz_same_value(const struct value *a, const struct value *b)
{
    if (!a || !b)
        return a == b;
    if (a->type != b->type || !text_equal(a->text, b->text))
        return false;

    AUTO(arena_done) struct arena arena = {0};
    struct json_children in_a = json_children(a);
    struct json_children in_b = json_children(b);

    for (;;) {
        const struct value *x = json_next(&in_a, &arena, 0);
        const struct value *y = json_next(&in_b, &arena, 0);

        if (!x || !y)
            return x == y;
        if (!fuzz_same_value(x, y) || (a->type == VALUE_OBJECT && !text_equal(x->name, y->name)))
            return false;
    }
}

bool fuzz_is_xpath(const char *expression)
{
    AUTO(arena_done) struct arena arena = {0};
    struct error err;

    return selector_compile(&arena, arena_printf(&arena, "xpath:%s", expression), &err);
}
