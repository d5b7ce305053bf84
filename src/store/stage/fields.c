#include "store/stage/fields.h"

/* A header, a template and an expression give values that have their types. */
static bool gives_text_as_sent(const struct column *column)
{
    const struct selector *selector = column->selector;

    return selector && selector_gives_sent_text(selector) && column_type_of(column) == TYPE_NONE &&
           !(column->conversion && column->conversion->sql);
}

static void reserve(struct fields *fields, const struct column *column)
{
    const char *name = column->name;
    const struct selector *selector = column->selector;
    int number = fields_number(fields, text_of(name), false);
    struct field *field = &fields->list[MAX(number, 0)];

    field->reserved = true;
    field->type = column_type_of(column);
    field->untyped &= gives_text_as_sent(column);
    field->selected = selector && selector->kind == SELECTOR_PATH && selector->step_count == 1 &&
                      selector->steps[0].kind == STEP_NAME &&
                      text_is(selector->steps[0].name, name);
}

void fields_init(struct fields *fields, const struct table *table)
{
    fields->any_case = table->decoding.header_row;
    fields->untyped = table_is_untyped(table);
    fields->are_cells = table->decoding.format == FORMAT_CSV;
    fields->first_column = table->key_count == 0;
    fields->key_count = MAX(table->key_count, 1);
    fields->limit = COLUMNS_MAX + 1 + fields->first_column;
    if (table->key_count == 0)
        reserve(fields, &(struct column){.name = "_hash"});
    for (size_t i = 0; i < table->column_count; i++)
        reserve(fields, &table->columns[i]);
    fields->raw = fields->count;

    /* The hashes of its lists. */
    for (size_t i = fields->raw - table->child_count; i < fields->raw; i++)
        fields->list[i].untyped = false;
    reserve(fields, &(struct column){.name = "_raw"});
}

void fields_done(struct fields *fields)
{
    arena_done(&fields->arena);
}

bool fields_match(const struct fields *fields, size_t number, struct text name, bool shadowed)
{
    const struct field *field = &fields->list[number];

    return field->shadowed == shadowed &&
           (text_equal(field->name, name) ||
            (fields->any_case && text_is_word(name, field->name.data)));
}

int fields_number(struct fields *fields, struct text name, bool shadowed)
{
    char lower[COLUMN_NAME_MAX];

    if (name.length > COLUMN_NAME_MAX)
        return -1;

    uint64_t hash = text_hash(fields->any_case ? text_lower(name, lower) : name, shadowed);
    size_t slot = hash % COUNT_OF(fields->slots);

    for (; fields->slots[slot]; slot = (slot + 1) % COUNT_OF(fields->slots)) {
        if (fields_match(fields, fields->slots[slot] - 1U, name, shadowed))
            return fields->slots[slot] - 1;
    }
    if (fields->count == fields->limit)
        return -1;
    fields->list[fields->count] = (struct field){
        .name = arena_copy(&fields->arena, name),
        .hash = hash,
        .shadowed = shadowed,
        .untyped = fields->untyped,
        .weighed = true,
    };
    fields->slots[slot] = (uint16_t)++fields->count;
    return (int)fields->count - 1;
}
