/* The columns that a job names: "columns", and those behind "key". */
#include "base/json.h"
#include "job/column_names.h"
#include "job/sections.h"

#include <inttypes.h>
#include <strings.h>
#include <unictype.h>

static bool check_column_name(struct loader *loader, const struct value *value,
                              const struct column *columns, size_t index)
{
    const char *name = columns[index].name;

    if (index >= COLUMNS_MAX)
        return loader_fail(loader, value,
                           "\"key\" and \"columns\" give more than the limit of %d columns",
                           COLUMNS_MAX);
    if (!name[0])
        return loader_fail(loader, value, "a column needs a name");
    if (strlen(name) > COLUMN_NAME_MAX)
        return loader_fail(loader, value,
                           "a column's name is limited to %d bytes, and this has %zu; choose a "
                           "shorter name in \"columns\"",
                           COLUMN_NAME_MAX, strlen(name));
    for (const char *at = name; *at; at++) {
        if (!column_name_may_hold(*at))
            return loader_fail(loader, value,
                               "a column's name cannot hold a control character; choose another "
                               "name in \"columns\"");
    }
    if (column_name_is_reserved(name))
        return loader_fail(loader, value,
                           "\"%s\" is one of pawl's own columns; choose another name in "
                           "\"columns\"",
                           name);
    for (size_t i = 0; i < index; i++) {
        if (strcasecmp(name, columns[i].name) == 0)
            return loader_fail(loader, value,
                               "the columns \"%s\" and \"%s\" collide, since SQLite ignores letter "
                               "case; give one another name in \"columns\"",
                               columns[i].name, name);
    }
    return true;
}

bool read_columns(struct loader *loader, const struct value *value, void *field)
{
    struct table *table = field;
    struct column *columns = ARENA_NEW(loader->arena, struct column, value_count(value));

    if (value->type != VALUE_OBJECT)
        return loader_fail(loader, value, "must be an object, as in {\"author\": \"$.user.name\"}");
    table->columns = columns;
    VALUE_FOR_EACH(member, value) {
        struct column *column = &columns[table->column_count];
        bool is_template = text_contains(member->text, TEXT("{{"));

        column->name = member->name.data;
        if (!check_column_name(loader, member, columns, table->column_count++) ||
            !(is_template ? read_template(loader, member, &column->template)
                          : read_record_selector(loader, member, &column->selector)))
            return false;
    }
    return true;
}

/* Joins the words of text by underscores. */
static void add_words(struct buffer *name, const char *text)
{
    for (bool in_word = false; *text; text++) {
        bool letter = (*text & 0x80) || *text == '_' || uc_is_alnum((ucs4_t)*text);

        if (letter && !in_word && name->length > 0)
            buffer_add_char(name, '_');
        if (letter)
            buffer_add_char(name, *text);
        in_word = letter;
    }
}

static const char *name_after(struct arena *arena, const struct selector *selector)
{
    AUTO(buffer_done) struct buffer name = {0};

    if (selector->kind != SELECTOR_PATH)
        add_words(&name, strchr(selector->source, ':') + 1);
    for (size_t i = 0; i < selector->step_count; i++) {
        const struct step *step = &selector->steps[i];

        buffer_add_string(&name, i > 0 ? "_" : step->kind == STEP_INDEX ? "field_" : "");
        if (step->kind == STEP_NAME)
            buffer_add(&name, step->name);
        else if (step->index == -1)
            buffer_add_string(&name, "last");
        else
            buffer_printf(&name, "%" PRId64, step->index);
    }
    return name.length > 0 ? arena_copy(arena, buffer_text(&name)).data : "value";
}

/* The column's selector or template, spelled the same however the job wrote it. */
static const char *origin_of(struct arena *arena, const struct column *column)
{
    AUTO(buffer_done) struct buffer path = {0};
    const struct selector *selector = column->selector;

    if (!selector)
        return template_source(column->template)->text.data;
    if (selector->kind != SELECTOR_PATH)
        return selector->source;
    buffer_add_char(&path, '$');
    for (const struct step *step = selector->steps; step < selector->steps + selector->step_count;
         step++) {
        if (step->kind == STEP_INDEX)
            buffer_printf(&path, "[%" PRId64 "]", step->index);
        else if (step->kind == STEP_ALL)
            buffer_add_string(&path, "[*]");
        else
            buffer_printf(&path, strpbrk(step->name.data, ".[]*") ? "['%s']" : ".%s",
                          step->name.data);
    }
    return arena_copy(arena, buffer_text(&path)).data;
}

static const struct column *find_column(const struct column *columns, size_t count,
                                        const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(columns[i].name, name) == 0)
            return &columns[i];
    }
    return NULL;
}

/* The name in "fields" that a selector such as $[0] picks; NULL if it picks none. */
static const char *field_name(const struct names *fields, const struct selector *selector)
{
    const struct step *step = selector->steps;
    bool is_field = selector->step_count == 1 && step->kind == STEP_INDEX && step->index >= 0 &&
                    (size_t)step->index < fields->count;

    return is_field ? fields->names[step->index] : NULL;
}

static bool read_key_column(struct loader *loader, const struct value *value,
                            const struct table *table, struct column *column)
{
    const struct column *named = find_column(table->columns, table->column_count, value->text.data);

    if (named) {
        *column = *named;
        return true;
    }
    if (text_is(value->text, "_hash"))
        return loader_fail(loader, value, "\"_hash\" covers the whole row, so it stands alone");
    if (!read_record_selector(loader, value, &column->selector))
        return false;
    if (column->selector->plural)
        return loader_fail(loader, value, "a key is one value, so its path cannot have a *");
    column->name = field_name(&table->decoding.fields, column->selector);
    if (column->name)
        ((struct step *)column->selector->steps)[0] = (struct step){.name = text_of(column->name)};
    else
        column->name = name_after(loader->arena, column->selector);
    named = find_column(table->columns, table->column_count, column->name);
    if (named && strcmp(origin_of(loader->arena, named), origin_of(loader->arena, column)) != 0)
        return loader_fail(loader, value,
                           "its column would be \"%s\", which \"columns\" fills otherwise; rename "
                           "that one, or give its name as the key",
                           column->name);
    return true;
}

static const char *define_key(struct arena *arena, const struct table *table)
{
    struct value *parts = value_new(arena, VALUE_ARRAY);

    for (const struct column *column = table->columns; column < table->columns + table->key_count;
         column++) {
        const struct selector *selector = column->selector;
        bool plain =
            selector && selector->step_count == 1 && text_is(selector->steps->name, column->name);
        struct value *part =
            plain ? value_string(arena, text_of(column->name)) : value_new(arena, VALUE_OBJECT);

        if (!plain)
            value_put(arena, part, column->name,
                      value_string(arena, text_of(origin_of(arena, column))));
        value_append(parts, part);
    }
    return json_print(arena, parts).data;
}

bool read_key(struct loader *loader, const struct value *value, void *field)
{
    struct table *table = field;
    const struct value *part = value->type == VALUE_ARRAY ? value->child : value;
    size_t count = value->type == VALUE_ARRAY ? value_count(value) : 1;
    struct column *columns = ARENA_NEW(loader->arena, struct column, count + table->column_count);

    if (count == 0)
        return loader_fail(loader, value, "needs a field, or \"_hash\" to go by content");
    if (count == 1 && text_is(part->text, "_hash")) {
        table->key_definition = "\"_hash\"";
        return true;
    }
    for (size_t i = 0; i < count; i++, part = part->next) {
        if (!read_key_column(loader, part, table, &columns[i]) ||
            !check_column_name(loader, part, columns, i))
            return false;
    }
    table->key_count = count;
    for (size_t i = 0; i < table->column_count; i++) {
        if (find_column(columns, table->key_count, table->columns[i].name))
            continue;
        columns[count] = table->columns[i];
        if (!check_column_name(loader, value, columns, count++))
            return false;
    }
    table->columns = columns;
    table->column_count = count;
    table->key_definition = define_key(loader->arena, table);
    return true;
}
