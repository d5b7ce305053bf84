/* Testing what a selector picked. Headers, XML and CSV have only text, so text is equal to the
 * number or boolean that it spells. */
#include "base/json.h"
#include "base/number.h"
#include "expr/selector.h"

#include <strings.h>

bool status_list_has(struct status_list list, int status)
{
    for (size_t i = 0; i < list.count; i++) {
        if (list.statuses[i] == status)
            return true;
    }
    return false;
}

static bool spells(const struct value *value, const char *word)
{
    return value->text.length == strlen(word) && strcasecmp(value->text.data, word) == 0;
}

static bool is_empty(const struct value *container)
{
    if (!container->folded)
        return !container->child;
    return text_trim(text_after(container->source, 1)).length == 1;
}

static bool is_true(const struct value *value)
{
    if (!value)
        return false;
    if (value_is_container(value))
        return !is_empty(value);
    if (value_is_blank(value) || spells(value, "false"))
        return false;
    return !number_is(value->text) || number_compare(value->text, TEXT("0")) != 0;
}

static bool scalars_equal(const struct value *a, const struct value *b)
{
    if (a->type == VALUE_NULL || b->type == VALUE_NULL)
        return a->type == b->type;
    if (a->type == VALUE_STRING && b->type == VALUE_STRING)
        return text_equal(a->text, b->text);
    if (number_is(a->text) && number_is(b->text))
        return number_compare(a->text, b->text) == 0;
    return a->type == VALUE_STRING ? spells(a, b->text.data) : spells(b, a->text.data);
}

/* operand is never folded. */
static bool equal(const struct value *picked, const struct value *operand)
{
    if (!picked || !operand)
        return false;
    if (!value_is_container(picked) && !value_is_container(operand))
        return scalars_equal(picked, operand);
    if (picked->type != operand->type)
        return false;

    AUTO(arena_done) struct arena scratch = {0};
    struct json_children children = json_children(picked);
    const struct value *element = operand->child;

    for (const struct value *child; (child = json_next(&children, &scratch, 0));) {
        bool named = picked->type == VALUE_OBJECT;

        if (!element || !equal(child, named ? value_member(operand, child->name.data) : element))
            return false;
        element = element->next;
    }
    return !element;
}

static bool contains(const struct value *picked, const struct value *operand)
{
    if (!picked)
        return false;
    if (!value_is_container(picked))
        return picked->type != VALUE_NULL && !value_is_container(operand) &&
               text_contains(picked->text, operand->text);

    AUTO(arena_done) struct arena scratch = {0};
    struct json_children children = json_children(picked);

    for (const struct value *child; (child = json_next(&children, &scratch, 0));) {
        if (picked->type == VALUE_ARRAY ? equal(child, operand)
                                        : text_equal(child->name, operand->text))
            return true;
        arena_clear(&scratch);
    }
    return false;
}

static bool gave_matches(const struct selector *path, const struct value *picked)
{
    return value_is(picked, VALUE_ARRAY) && path &&
           (path->plural || selector_core(path)->kind == SELECTOR_XPATH);
}

/* Of several matches, one that is equal will do. */
static bool matches(const struct selector *path, const struct value *picked,
                    const struct value *operand)
{
    return equal(picked, operand) || (gave_matches(path, picked) && contains(picked, operand));
}

static bool is_among(const struct selector *path, const struct value *picked,
                     const struct value *operands)
{
    VALUE_FOR_EACH(operand, operands) {
        if (matches(path, picked, operand))
            return true;
    }
    return false;
}

static bool passes(const struct condition *condition, const struct value *picked)
{
    const struct selector *path = condition->path;
    bool present = picked && !(gave_matches(path, picked) && is_empty(picked));

    switch (condition->test) {
    case TEST_TRUTH:
        return is_true(picked);
    case TEST_EQUALS:
        return matches(path, picked, condition->operand);
    case TEST_NOT_EQUALS:
        return present && !matches(path, picked, condition->operand);
    case TEST_IN:
        return is_among(path, picked, condition->operand);
    case TEST_CONTAINS:
        return contains(picked, condition->operand);
    case TEST_EXISTS:
        return (present && picked->type != VALUE_NULL) != value_is(condition->operand, VALUE_FALSE);
    default:
        return true;
    }
}

bool condition_holds(const struct condition *condition, int status, const struct value *picked)
{
    if (condition->statuses.count > 0 && !status_list_has(condition->statuses, status))
        return false;
    for (; condition; condition = condition->also) {
        if (!passes(condition, picked))
            return false;
    }
    return true;
}
