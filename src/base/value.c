#include "base/value.h"

#include "base/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct value *value_string(struct arena *arena, struct text text)
{
    struct value *value = value_new(arena, VALUE_STRING);

    value->text = arena_copy(arena, text);
    return value;
}

struct value *value_number(struct arena *arena, struct text spelling)
{
    struct value *value = value_string(arena, spelling);

    value->type = VALUE_NUMBER;
    return value;
}

struct value *value_integer(struct arena *arena, int64_t integer)
{
    char spelling[24];
    char *end = spelling + sizeof(spelling);
    char *at = end;

    /* Each row of a child table needs one, and snprintf takes ten times as long. */
    for (int64_t rest = integer; at == end || rest != 0; rest /= 10)
        *--at = (char)('0' + llabs(rest % 10));
    if (integer < 0)
        *--at = '-';
    return value_number(arena, (struct text){at, (size_t)(end - at)});
}

struct value *value_real(struct arena *arena, double real)
{
    char spelling[40];

    if (!isfinite(real))
        return value_new(arena, VALUE_NULL);
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(spelling, sizeof(spelling), "%.*g", digits, real);
        /* The program's locale may write another decimal point. */
        char *point = spelling + strspn(spelling, "-+e0123456789");

        if (*point)
            *point = '.';
        if (number_real(text_of(spelling)) == real)
            break;
    }
    return value_number(arena, text_of(spelling));
}

void value_put(struct arena *arena, struct value *container, const char *name,
               const struct value *member)
{
    if (!member)
        return;

    struct value *copy = arena_bytes(arena, sizeof(*copy));

    *copy = *member;
    copy->next = NULL;
    if (name)
        copy->name = text_of(name);
    value_append(container, copy);
}

const struct value *value_member(const struct value *object, const char *name)
{
    const struct value *found = NULL;
    struct text wanted = text_of(name);

    if (!value_is(object, VALUE_OBJECT))
        return NULL;
    VALUE_FOR_EACH(member, object) {
        if (text_equal(member->name, wanted))
            found = member;
    }
    return found;
}

size_t value_count(const struct value *container)
{
    size_t count = 0;

    VALUE_FOR_EACH(child, container)
        count++;
    return count;
}

bool value_is_blank(const struct value *value)
{
    return !value || value->type == VALUE_NULL ||
           (value->type == VALUE_STRING && value->text.length == 0);
}

bool value_to_integer(const struct value *value, int64_t *integer)
{
    return value && number_integer(value->text, integer);
}
