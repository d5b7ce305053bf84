#include "engine/walk/pipeline.h"

#include "base/json.h"
#include "base/spelling.h"

#include <strings.h>

bool pipeline_init(struct pipeline *pipeline, struct page_request *page, struct error *err)
{
    const struct table *table = page->run->table;

    *pipeline = (struct pipeline){
        page, table, .columns = ARENA_NEW(&page->arena, const struct value *, table->column_count)};
    for (size_t i = 0; i < table->column_count; i++) {
        if (!template_fill(table->columns[i].template, &page->bindings, &page->arena,
                           &pipeline->columns[i], err))
            return false;
    }
    return true;
}

void pipeline_done(struct pipeline *pipeline)
{
    arena_done(&pipeline->arena);
}

static const char *quote(struct pipeline *pipeline, const struct value *value)
{
    return table_run_quote(pipeline->page->run, json_print(&pipeline->arena, value),
                           &pipeline->arena);
}

/* Where a path leads through a null, the record has said that there is no value. That is not the
 * same as saying nothing, which leaves a patched row as it was. */
static void select_columns(struct pipeline *pipeline, const struct record *record)
{
    const struct table *table = pipeline->table;

    for (size_t i = 0; i < table->column_count; i++) {
        const struct selector *selector = table->columns[i].selector;

        if (!selector)
            continue;
        pipeline->columns[i] = record_select(record, selector, &pipeline->arena);
        if (!pipeline->columns[i] && record_meets_null(record, selector, &pipeline->arena))
            pipeline->columns[i] = value_new(&pipeline->arena, VALUE_NULL);
    }
}

/* Gives what is wrong with the record, or NULL. */
static const char *convert_watermark(struct pipeline *pipeline, const struct record *record,
                                     struct piped_row *piped)
{
    const struct incremental *incremental = pipeline->table->incremental;
    const struct watermark *watermark = &piped->watermark;
    struct arena *arena = &pipeline->arena;
    struct error problem;

    if (!incremental || !incremental->field)
        return NULL;

    const struct value *value = record_select(record, incremental->field, arena);

    piped->lacks_field = !value && !piped->row.deleted;
    if (!watermark_read(incremental, value, &piped->watermark, &problem)) {
        piped->watermark.set = false;
        return arena_printf(arena, "%s is %s, which %s", incremental->field->source,
                            quote(pipeline, value), problem.message);
    }
    if (watermark->set)
        piped->row.version = incremental->unit == UNIT_NUMBER
                                 ? value_number(arena, text_of(watermark->number))
                                 : value_integer(arena, watermark->instant);
    return NULL;
}

/* The first key column without a value. "" can be part of a key, but not all of it. */
static const struct column *find_missing_key(const struct pipeline *pipeline)
{
    const struct table *table = pipeline->table;
    size_t blanks = 0;

    for (size_t i = 0; i < table->key_count; i++) {
        if (!pipeline->columns[i] || pipeline->columns[i]->type == VALUE_NULL)
            return &table->columns[i];
        blanks += value_is_blank(pipeline->columns[i]);
    }
    return blanks > 0 && blanks == table->key_count ? &table->columns[0] : NULL;
}

static bool refuse(struct pipeline *pipeline, const struct record *record, const char *reason,
                   const struct column *key, struct error *err)
{
    struct spelling spelling = {.wanted = key ? key->name : ""};
    const char *advice = key ? "Check \"key\" and \"records\", or set" : "Set";

    VALUE_FOR_EACH(field, record->fields)
        spelling_offer(&spelling, field->name.data);
    if (key && spelling.best && strcmp(spelling.best, key->name) != 0 &&
        (strcasecmp(spelling.best, key->name) == 0 ||
         spelling.distance * 2 <= (int)strlen(key->name)))
        advice = arena_printf(&pipeline->arena, "Did you mean \"%s\"? If not, set", spelling.best);
    return error_set(err, PAWL_BAD_DATA,
                     "%s: %s. %s \"on_bad_record\": \"reject\" to put such records aside", reason,
                     quote(pipeline, record->whole), advice);
}

bool pipeline_take(struct pipeline *pipeline, const struct record *record, struct piped_row *piped,
                   struct error *err)
{
    const struct table *table = pipeline->table;
    struct page_record *row = &piped->row;

    arena_clear(&pipeline->arena);
    *row = (struct page_record){pipeline->columns, record->fields, .whole = record->whole};
    piped->watermark.set = piped->lacks_field = false;
    select_columns(pipeline, record);

    const struct column *missing = record->flaw ? NULL : find_missing_key(pipeline);

    row->has_key = !record->flaw && !missing;
    if (row->has_key) {
        row->deleted = table->deleted && record_holds(record, table->deleted, &pipeline->arena);
        row->rejected = convert_watermark(pipeline, record, piped);
    } else {
        row->rejected =
            missing ? arena_printf(&pipeline->arena, "no value for the key \"%s\"", missing->name)
                    : record->flaw;
    }
    return !row->rejected || table->reject_bad_records ||
           refuse(pipeline, record, row->rejected, missing, err);
}
