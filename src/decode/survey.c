#include "decode/survey.h"

#include "base/number.h"

/* Finds or adds a child's survey. previous is that of the child before it, or NULL. */
static struct survey *survey_of(struct survey *survey, struct survey *previous,
                                const struct value *container, const struct value *child,
                                struct arena *arena)
{
    if (container->type == VALUE_ARRAY)
        return survey;

    struct survey **guess = previous ? &previous->last_next : &survey->last_first;

    if (*guess && text_equal((*guess)->name, child->name))
        return *guess;

    void **slot = lookup_slot(&survey->members, child->name, arena);

    if (!*slot) {
        *slot = ARENA_NEW(arena, struct survey, 1);
        ((struct survey *)*slot)->name = arena_copy(arena, child->name);
    }
    return *guess = *slot;
}

void survey_add(struct survey *survey, const struct value *value, struct arena *arena)
{
    struct survey *member = NULL;

    if (value->type == VALUE_STRING && value->text.length > 0 && !number_is(value->text))
        survey->textual = true;
    VALUE_FOR_EACH(child, value) {
        member = survey_of(survey, member, value, child, arena);
        survey_add(member, child, arena);
    }
}

void survey_make_numbers(struct survey *survey, struct value *value, struct arena *arena)
{
    struct survey *member = NULL;

    if (value->type == VALUE_STRING && !survey->textual && number_is(value->text))
        value->type = VALUE_NUMBER;
    for (struct value *child = value->child; child; child = child->next) {
        member = survey_of(survey, member, value, child, arena);
        survey_make_numbers(member, child, arena);
    }
}
