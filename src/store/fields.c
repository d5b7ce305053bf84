#include "store/fields.h"

static void reserve(struct fields *fields, const char *name, const struct selector *selector)
{
    int number = fields_number(fields, text_of(name), false);
    struct field *field = &fields->list[MAX(number, 0)];

    field->reserved = true;
    field->selected = selector && selector->kind == SELECTOR_PATH && selector->step_count == 1 &&
                      selector->steps[0].kind == STEP_NAME &&
                      text_is(selector->steps[0].name, name);
}

void fields_init(struct fields *fields, const struct table *table)
{
    fields->first_column = table->key_count == 0;
    fields->key_count = MAX(table->key_count, 1);
    fields->limit = FIELDS_MAX + 1 + fields->first_column;
    if (table->key_count == 0)
        reserve(fields, "_hash", NULL);
    for (size_t i = 0; i < table->column_count; i++)
        reserve(fields, table->columns[i].name, table->columns[i].selector);
    fields->raw = fields->count;
    reserve(fields, "_raw", NULL);
}

void fields_done(struct fields *fields)
{
    arena_done(&fields->arena);
}

int fields_number(struct fields *fields, struct text name, bool shadowed)
{
    uint64_t hash = text_hash(name, shadowed);
    size_t slot = hash % COUNT_OF(fields->slots);

    for (; fields->slots[slot]; slot = (slot + 1) % COUNT_OF(fields->slots)) {
        const struct field *field = &fields->list[fields->slots[slot] - 1];

        if (field->hash == hash && field->shadowed == shadowed && text_equal(field->name, name))
            return fields->slots[slot] - 1;
    }
    if (fields->count == fields->limit || name.length > FIELD_NAME_MAX)
        return -1;
    fields->list[fields->count] = (struct field){
        .name = arena_copy(&fields->arena, name),
        .hash = hash,
        .shadowed = shadowed,
    };
    fields->slots[slot] = (uint16_t)++fields->count;
    return (int)fields->count - 1;
}
