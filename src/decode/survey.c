#include "decode/survey.h"

#include "base/number.h"

/* The shape of the child after the one whose shape is previous, which is NULL for the first. */
static struct shape *shape_of(struct shape *shape, struct shape *previous,
                              const struct value *container, const struct value *child,
                              struct arena *arena)
{
    if (container->type == VALUE_ARRAY)
        return shape;

    struct shape **guess = previous ? &previous->last_next : &shape->last_first;

    if (*guess && text_equal((*guess)->name, child->name))
        return *guess;

    void **slot = lookup_slot(&shape->members, child->name, arena);

    if (!*slot) {
        *slot = ARENA_NEW(arena, struct shape, 1);
        ((struct shape *)*slot)->name = arena_copy(arena, child->name);
    }
    return *guess = *slot;
}

void survey_add(struct shape *shape, const struct value *value, struct arena *arena)
{
    struct shape *member = NULL;

    if (value->type == VALUE_STRING && value->text.length > 0 && !number_is(value->text))
        shape->textual = true;
    VALUE_FOR_EACH(child, value) {
        member = shape_of(shape, member, value, child, arena);
        survey_add(member, child, arena);
    }
}

void survey_make_numbers(struct shape *shape, struct value *value, struct arena *arena)
{
    struct shape *member = NULL;

    if (value->type == VALUE_STRING && !shape->textual && number_is(value->text))
        value->type = VALUE_NUMBER;
    for (struct value *child = value->child; child; child = child->next) {
        member = shape_of(shape, member, value, child, arena);
        survey_make_numbers(member, child, arena);
    }
}
