/* Turns records into rows, on the engine's thread. */
#include "store/stage/page.h"

#include "base/instant.h"
#include "base/json.h"
#include "base/number.h"
#include "store/private.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    SLICE_BYTES = 512 * 1024,
    MAX_ROW_BYTES = 900 * 1000 * 1000, /* SQLite refuses more than 1 GB */
};

static const uint64_t SECOND_HASH_SALT = UINT64_C(0x9E3779B97F4A7C15);

static struct text without_secrets(struct page_builder *builder, struct text text)
{
    if (!builder->secrets || !secrets_found(builder->secrets, text))
        return text;
    builder->scrubbed = true;
    buffer_truncate(&builder->scrubbed_text, 0);
    secrets_scrub(builder->secrets, text, &builder->scrubbed_text);
    return buffer_text(&builder->scrubbed_text);
}

static void set_text(struct page_builder *builder, struct cell *cell, struct text text)
{
    rows_set_text(&builder->page->rows, cell, without_secrets(builder, text));
}

static void set_json(struct page_builder *builder, struct cell *cell, const struct value *value)
{
    buffer_truncate(&builder->json, 0);
    json_write(&builder->json, value);
    set_text(builder, cell, buffer_text(&builder->json));
}

static void set_number(struct page_builder *builder, struct cell *cell, struct text spelling)
{
    if (number_integer(spelling, &cell->integer)) {
        cell->kind = KIND_INTEGER;
        return;
    }
    if (!strpbrk(spelling.data, ".eE") && !text_is(spelling, "-0")) {
        set_text(builder, cell, spelling);
        return;
    }
    cell->kind = KIND_REAL;
    cell->real = number_real(spelling);
    builder->inexact |= !number_real_is_exact(spelling, cell->real);
    if (isinf(cell->real))
        set_text(builder, cell, spelling);
}

static void set_value(struct page_builder *builder, struct cell *cell, const struct value *value)
{
    builder->inexact |= value->lossy;
    if (value->type == VALUE_STRING) {
        set_text(builder, cell, value->text);
    } else if (value->type == VALUE_NUMBER) {
        set_number(builder, cell, value->text);
    } else if (value_is_container(value)) {
        set_json(builder, cell, value);
    } else {
        cell->kind = value->type == VALUE_NULL ? KIND_NULL : KIND_INTEGER;
        cell->integer = value->type == VALUE_TRUE;
    }
    builder->page->rows.kinds[cell->field] |= cell->kind;
}

/* Programs that hold every number as a double write 7 as 7.0. */
static struct text without_zero_fraction(const struct value *value)
{
    const char *point = value->type == VALUE_NUMBER ? strchr(value->text.data, '.') : NULL;

    return point && !point[1 + strspn(point + 1, "0")]
               ? (struct text){value->text.data, (size_t)(point - value->text.data)}
               : value->text;
}

/* 7, 7.0 and "7" become one cell. Any other number goes by its spelling, so no two can round to
 * one. */
static void add_key(struct page_builder *builder, size_t field, const struct value *value)
{
    struct rows *rows = &builder->page->rows;
    struct cell *cell = rows_add_cell(rows, field);

    if (number_integer(without_zero_fraction(value), &cell->integer)) {
        cell->kind = KIND_INTEGER;
        rows->kinds[field] |= value->type == VALUE_STRING ? KIND_DIGITS : KIND_INTEGER;
    } else if (value->type == VALUE_NUMBER || value->lossy) {
        /* Keys that differ in a lone surrogate differ only as they were escaped. */
        set_text(builder, cell, value->lossy ? value->source : value->text);
        builder->inexact |= value->lossy;
        rows->kinds[field] |= KIND_TEXT;
    } else {
        set_value(builder, cell, value);
    }
}

/* Negative if there is no room for it. */
static int find_field(struct collection *collection, struct text name)
{
    struct page_builder *builder = &collection->builder;
    struct fields *fields = &collection->fields;
    uint16_t *guess = &builder->field_after[builder->last_field];

    /* Records mostly have the same fields in the same order. */
    if (!text_equal(fields->list[*guess].name, name)) {
        int field = fields_number(fields, without_secrets(builder, name), false);

        if (field < 0)
            return field;
        *guess = (uint16_t)field;
    }
    builder->last_field = *guess;

    const struct field *field = &fields->list[*guess];

    return field->reserved && !field->selected ? fields_number(fields, field->name, true) : *guess;
}

static void add_member(struct collection *collection, const struct row *row,
                       const struct value *member)
{
    struct page_builder *builder = &collection->builder;
    struct rows *rows = &builder->page->rows;
    int field = find_field(collection, member->name);

    builder->inexact |= field < 0;
    if (field < 0 || collection->fields.list[field].selected)
        return;

    size_t *at = &builder->cell_of[field];

    /* Of two members with one name, the last is kept. */
    if (*at >= row->first_cell && *at < rows->cell_count && rows->cells[*at].field == field) {
        builder->inexact = true;
    } else {
        *at = rows->cell_count;
        rows_add_cell(rows, (size_t)field);
    }
    set_value(builder, &rows->cells[*at], member);
}

static void add_as_sent(struct page_builder *builder, size_t field, const struct value *whole)
{
    struct cell *cell = rows_add_cell(&builder->page->rows, field);

    if (whole->source.length > 0)
        set_text(builder, cell, whole->source);
    else
        set_json(builder, cell, whole);
}

/* 128 bits, since among millions of keys 64 could collide. */
static void set_content_key(struct collection *collection, const struct row *row)
{
    struct rows *rows = &collection->builder.page->rows;
    char hex[33];

    snprintf(hex, sizeof(hex), "%016" PRIx64 "%016" PRIx64,
             rows_hash(rows, &collection->fields, row->cell_count, 0),
             rows_hash(rows, &collection->fields, row->cell_count, SECOND_HASH_SALT));
    rows_set_text(rows, &rows->cells[row->first_cell], text_of(hex));
    rows->kinds[0] |= KIND_TEXT;
}

static void add_contents(struct collection *collection, const struct row *row,
                         const struct page_record *record)
{
    const struct table *table = collection->table;
    struct page_builder *builder = &collection->builder;

    for (size_t i = table->key_count; i < table->column_count; i++) {
        size_t field = collection->fields.first_column + i;

        if (record->columns[i])
            set_value(builder, rows_add_cell(&builder->page->rows, field), record->columns[i]);
    }
    VALUE_FOR_EACH(member, table->only_columns ? NULL : record->fields)
        add_member(collection, row, member);
    if (table->raw || builder->inexact)
        add_as_sent(builder, collection->fields.raw, record->whole);
}

static const struct row *add_row(struct collection *collection, const struct page_record *record)
{
    struct page_builder *builder = &collection->builder;
    struct rows *rows = &builder->page->rows;
    struct row *row = rows_begin(rows);
    size_t key_count = collection->table->key_count;

    if (record->rejected) {
        row->state = ROW_REJECTED;
        add_as_sent(builder, 0, record->whole);
        row->key_hash = row->hash = rows_hash(rows, &collection->fields, 1, 0);
        set_text(builder, rows_add_cell(rows, 0), text_of(record->rejected));
        return row;
    }
    row->state = record->deleted ? ROW_DELETED : ROW_PRESENT;
    builder->inexact = false;
    if (key_count == 0)
        rows_add_cell(rows, 0);
    for (size_t i = 0; i < key_count; i++)
        add_key(builder, i, record->columns[i]);
    if (!record->deleted || key_count == 0)
        add_contents(collection, row, record);
    if (key_count == 0)
        set_content_key(collection, row);
    rows_end(rows, &collection->fields);
    return row;
}

static const char *copy_into(struct page *page, const char *string)
{
    return string ? arena_copy(&page->arena, text_of(string)).data : NULL;
}

static bool send_page(struct store *store, struct error *err)
{
    struct page_builder *builder = &store->collection->builder;
    struct page *page = TAKE(builder->page);

    page->fetched_at = instant_now();
    page->walk = *builder->walk;
    page->walk.each = NULL;
    page->walk.items = copy_into(page, page->walk.items);
    page->walk.mark = copy_into(page, page->walk.mark);
    page->walk.next_mark = copy_into(page, page->walk.next_mark);
    page->walk.cursor = copy_into(page, page->walk.cursor);
    return writer_put(store->writer, page, err);
}

void store_begin_page(struct store *store, const struct walk_state *walk,
                      const struct secrets *secrets)
{
    struct page_builder *builder = &store->collection->builder;

    builder->page = writer_blank_page(store->writer);
    builder->walk = walk;
    builder->secrets = secrets_are_none(secrets) ? NULL : secrets;
    builder->sliced = false;
}

bool store_add_record(struct store *store, const struct page_record *record, uint64_t *key_hash,
                      struct error *err)
{
    struct page_builder *builder = &store->collection->builder;

    *key_hash = add_row(store->collection, record)->key_hash;
    if (rows_size(&builder->page->rows) < SLICE_BYTES)
        return true;
    if (builder->page->rows.texts.length > MAX_ROW_BYTES)
        return error_set(err, PAWL_BAD_DATA, "a record is larger than the limit of 900 MB");
    if (pawl_cancel_requested(store->options.cancel))
        return error_set(err, PAWL_PAUSED, "stopped on request");
    builder->page->end = PAGE_CONTINUES;
    builder->sliced = true;

    bool sent = send_page(store, err);

    builder->page = writer_blank_page(store->writer);
    return sent;
}

bool store_save_page(struct store *store, int64_t server_start, const struct pawl_counts *counts,
                     struct error *err)
{
    struct page *page = store->collection->builder.page;

    page->end = PAGE_COMPLETE;
    page->server_start = server_start;
    page->counts = *counts;
    return send_page(store, err);
}

void store_abandon_page(struct store *store)
{
    struct page_builder *builder = &store->collection->builder;
    struct error reported_later;

    builder->page->end = PAGE_ABANDONED;
    if (builder->sliced)
        send_page(store, &reported_later);
    else
        writer_recycle(store->writer, TAKE(builder->page));
}

void store_catch_up(struct store *store, double seconds)
{
    writer_catch_up(store->writer, seconds);
}

bool store_check_writer(struct store *store, struct error *err)
{
    return writer_check(store->writer, err);
}
