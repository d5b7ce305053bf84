#include "engine/walk/pipeline.h"

#include "base/json.h"
#include "base/spelling.h"
#include "decode/oddity.h"
#include "engine/walk/convert.h"
#include "engine/walk/lists.h"
#include "engine/walk/reshape.h"

#include <strings.h>

static bool init_for(struct pipeline *pipeline, struct page_request *page,
                     const struct table *table, struct error *err)
{
    *pipeline = (struct pipeline){
        page, table, .columns = ARENA_NEW(&page->arena, const struct value *, table->column_count),
        .filled = ARENA_NEW(&page->arena, const struct value *, table->column_count)};
    for (size_t i = 0; i < table->column_count; i++) {
        if (!template_fill(table->columns[i].template, &page->bindings, &page->arena,
                           &pipeline->columns[i], err))
            return false;
        pipeline->filled[i] = pipeline->columns[i];
    }
    if (table->child_count > 0)
        pipeline->children = ARENA_NEW(&page->arena, struct pipeline, table->child_count);
    for (size_t i = 0; i < table->child_count; i++) {
        if (!init_for(&pipeline->children[i], page, &table->children[i], err))
            return false;
    }
    return true;
}

bool pipeline_init(struct pipeline *pipeline, struct page_request *page, struct error *err)
{
    return init_for(pipeline, page, page->run->table, err);
}

void pipeline_done(struct pipeline *pipeline)
{
    for (size_t i = 0; pipeline->children && i < pipeline->table->child_count; i++)
        pipeline_done(&pipeline->children[i]);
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

    if (table->parent)
        pipeline->columns[table->position_column] =
            value_integer(&pipeline->arena, pipeline->position);
    for (size_t i = 0; i < table->column_count - table->child_count; i++) {
        const struct selector *selector = table->columns[i].selector;

        if (!selector)
            continue;
        pipeline->columns[i] = record_select(record, selector, &pipeline->arena);
        if (!pipeline->columns[i] && record_meets_null(record, selector, &pipeline->arena))
            pipeline->columns[i] = value_new(&pipeline->arena, VALUE_NULL);
    }
}

static const char *describe_key(struct pipeline *pipeline)
{
    const char *key = "";

    for (size_t i = 0; i < pipeline->table->key_count; i++)
        key = arena_printf(&pipeline->arena, "%s%s%s", key, i > 0 ? ", " : " for the key ",
                           quote(pipeline, pipeline->columns[i]));
    return key;
}

/* Converts the columns from first up to end. Gives what is wrong with the first that fails, or
 * NULL. */
static const char *convert_columns(struct pipeline *pipeline, const struct record *record,
                                   size_t first, size_t end)
{
    const struct table *table = pipeline->table;
    const char *flaw = NULL;
    struct error problem;

    for (size_t i = first; i < end; i++) {
        const struct column *column = &table->columns[i];
        const struct value **value = &pipeline->columns[i];

        if (!column->conversion)
            continue;
        if (column->template)
            *value = pipeline->filled[i];
        if (!convert_value(table, column, record, value, &pipeline->arena, &problem) && !flaw)
            flaw = arena_printf(&pipeline->arena, "the column \"%s\" of %s%s is %s, which %s",
                                column->name, table->name,
                                i < table->key_count ? "" : describe_key(pipeline),
                                quote(pipeline, *value), problem.message);
    }
    return flaw;
}

/* A field that has the name of a plain column comes first, since that column may hold another. */
static const struct value *select_watermark(struct pipeline *pipeline, const struct record *record)
{
    const struct incremental *incremental = pipeline->table->incremental;
    const struct column *column = incremental->column;
    const struct value *value = column && column->conversion
                                    ? NULL
                                    : record_select(record, incremental->field, &pipeline->arena);

    return value || !column ? value : pipeline->columns[column - pipeline->table->columns];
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

    const struct value *value = select_watermark(pipeline, record);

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

/* "" and null can be part of a key, but not all of it. *missing is the first without a value. */
static bool has_whole_key(const struct pipeline *pipeline, const struct column **missing)
{
    const struct table *table = pipeline->table;
    size_t blanks = 0;

    for (size_t i = table->inherited_count; i < table->key_count; i++) {
        if (!pipeline->columns[i]) {
            *missing = &table->columns[i];
            return false;
        }
        blanks += value_is_blank(pipeline->columns[i]);
    }
    if (blanks == 0 || blanks < table->key_count - table->inherited_count)
        return true;
    *missing = &table->columns[table->inherited_count];
    return false;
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

static bool lacks(const struct record *record, const struct selector *selector, struct arena *arena)
{
    return !record_select(record, selector, arena) && !record_meets_null(record, selector, arena);
}

/* A patch that lacks what the condition looks at says nothing on it. If it has some of an
 * expression's fields, those decide, unless the result is null. */
static bool leaves_open(const struct record *record, const struct selector *path,
                        struct arena *arena)
{
    size_t lacking = 0;

    if (path->kind != SELECTOR_SQL)
        return lacks(record, path, arena);
    for (size_t i = 0; i < path->field_count; i++)
        lacking += lacks(record, &path->fields[i], arena);
    return lacking > 0 &&
           (lacking == path->field_count || value_is_blank(record_select(record, path, arena)));
}

static void apply_where(struct pipeline *pipeline, const struct record *record,
                        struct page_record *row)
{
    const struct table *table = pipeline->table;
    const struct selector *path = table->where->path;

    row->needs_row = table->mode == MODE_PATCH && table->key_count > 0 && row->has_key && path &&
                     leaves_open(record, path, &pipeline->arena);
    row->left_out = !record_holds(record, table->where, &pipeline->arena);
    row->needs_row &= row->left_out;
    row->left_out &= !row->needs_row;
    if (row->left_out)
        row->rejected = NULL;
}

/* A selector that failed on the record makes it a bad one, and explains a missing key. */
static void note_selector_problem(struct pipeline *pipeline, const struct record *record,
                                  struct page_record *row, const struct column **missing)
{
    const char *problem = record_take_problem(record, &pipeline->arena);

    if (!problem || row->deleted)
        return;
    row->rejected = problem;
    row->left_out = row->needs_row = false;
    *missing = NULL;
}

bool pipeline_take(struct pipeline *pipeline, const struct record *sent, struct piped_row *piped,
                   struct error *err)
{
    const struct table *table = pipeline->table;
    struct page_record *row = &piped->row;

    arena_clear(&pipeline->arena);

    const struct record *record = reshape_for_selectors(table, sent, &pipeline->arena);

    *row = (struct page_record){.columns = pipeline->columns};
    reshape_row(table, pipeline->page->run->stored, sent, row, &pipeline->arena);
    piped->watermark.set = piped->lacks_field = false;
    select_columns(pipeline, record);

    const char *flaw = record->flaw ?: convert_columns(pipeline, record, 0, table->key_count);
    const struct column *missing = NULL;

    row->has_key = !flaw && has_whole_key(pipeline, &missing);
    if (row->has_key) {
        row->deleted = table->deleted && record_holds(record, table->deleted, &pipeline->arena);
        flaw = convert_columns(pipeline, record, table->key_count, table->column_count);
        row->rejected = convert_watermark(pipeline, record, piped);

        /* A deletion needs only its key. */
        if (flaw && !row->deleted)
            row->rejected = flaw;
    } else {
        if (table->where && !record->flaw)
            (void)convert_watermark(pipeline, record, piped);
        row->rejected =
            missing ? arena_printf(&pipeline->arena, "no value for the key \"%s\"", missing->name)
                    : flaw;
    }
    note_selector_problem(pipeline, record, row, &missing);
    if (table->where && !record->flaw && !row->deleted) {
        apply_where(pipeline, record, row);
        note_selector_problem(pipeline, record, row, &missing);
    }
    if (sent->doubt && !row->left_out)
        oddity_note(sent->document, ODDITY_DOUBTFUL_ROW,
                    "%s. It is kept as a record; \"where\" can leave it out", sent->doubt);
    if (row->rejected && !table->reject_bad_records)
        return refuse(pipeline, record, row->rejected, missing, err);
    if (!row->rejected && table->child_count > 0 && !lists_take(pipeline, sent, row, err))
        return false;
    if (row->rejected)
        row->whole = reshape_rejected(table, sent, &pipeline->arena);
    return true;
}
