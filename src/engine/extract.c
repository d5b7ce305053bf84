#include "engine/extract.h"

#include "base/json.h"
#include "base/spelling.h"
#include "store/stage/page.h"

struct extractor {
    struct page_request *page;
    const struct table *table;
    struct extracted *extracted;
    const struct value **columns; /* those from templates are filled once for the page */
    struct arena arena;           /* for one record */
};

static void extractor_done(struct extractor *extractor)
{
    arena_done(&extractor->arena);
}

static const char *quote(struct extractor *extractor, const struct value *value)
{
    return context_excerpt(extractor->page->context, json_print(&extractor->arena, value),
                           &extractor->arena);
}

/* The first key column without a value. "" can be part of a key, but not all of it. */
static const struct column *missing_key(const struct extractor *extractor)
{
    const struct table *table = extractor->table;
    size_t blanks = 0;

    for (size_t i = 0; i < table->key_count; i++) {
        if (!extractor->columns[i] || extractor->columns[i]->type == VALUE_NULL)
            return &table->columns[i];
        blanks += value_is_blank(extractor->columns[i]);
    }
    return blanks > 0 && blanks == table->key_count ? &table->columns[0] : NULL;
}

static bool refuse(struct extractor *extractor, const struct record *record, const char *reason,
                   struct error *err)
{
    const struct column *key = record->flaw ? NULL : missing_key(extractor);
    struct spelling spelling = {.wanted = key ? key->name : ""};
    const char *advice = key ? "Check \"key\" and \"records\", or set" : "Set";

    VALUE_FOR_EACH(field, record->fields)
        spelling_offer(&spelling, field->name.data);
    if (key && spelling.best && strcmp(spelling.best, key->name) != 0 &&
        (strcasecmp(spelling.best, key->name) == 0 ||
         spelling.distance * 2 <= (int)strlen(key->name)))
        advice = arena_printf(&extractor->arena, "Did you mean \"%s\"? If not, set", spelling.best);
    return error_set(
        err, PAWL_BAD_DATA,
        "record %lld: %s: %s. %s \"on_bad_record\": \"reject\" to put such records aside",
        (long long)extractor->extracted->records, reason, quote(extractor, record->whole), advice);
}

static bool note_watermark(struct extractor *extractor, const struct record *record, bool deleted,
                           struct error *err)
{
    const struct incremental *incremental = extractor->table->incremental;
    struct extracted *extracted = extractor->extracted;
    const struct value *value = record_select(record, incremental->field, &extractor->arena);

    extracted->lacking_field += !value && !deleted;
    if (!watermark_read(incremental, value, &extracted->last, err))
        return error_set(err, PAWL_BAD_DATA, "record %lld: %s is %s, which %s",
                         (long long)extracted->records, incremental->field->source,
                         quote(extractor, value), err->message);
    if (watermark_compare(incremental, &extracted->last, &extracted->greatest) > 0)
        extracted->greatest = extracted->last;
    return true;
}

static const char *find_fault(struct extractor *extractor, const struct record *record)
{
    const struct column *key = record->flaw ? NULL : missing_key(extractor);

    return key ? arena_printf(&extractor->arena, "no value for the key \"%s\"", key->name)
               : record->flaw;
}

static bool take_record(void *context, const struct record *record, struct error *err)
{
    struct extractor *extractor = context;
    const struct table *table = extractor->table;
    struct page_record row = {extractor->columns, record->fields, record->whole, false, NULL};
    uint64_t key = 0;

    arena_clear(&extractor->arena);
    extractor->extracted->records++;
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].selector)
            extractor->columns[i] =
                record_select(record, table->columns[i].selector, &extractor->arena);
    }
    row.rejected = find_fault(extractor, record);
    if (row.rejected && !table->reject_bad_records)
        return refuse(extractor, record, row.rejected, err);
    row.deleted =
        !row.rejected && table->deleted && record_holds(record, table->deleted, &extractor->arena);
    if (!row.rejected && table->incremental && table->incremental->field &&
        !note_watermark(extractor, record, row.deleted, err))
        return false;
    if (!store_add_record(extractor->page->context->store, &row, &key, err))
        return false;
    extractor->extracted->rejected += row.rejected != NULL;
    extractor->extracted->keys += key;
    return true;
}

bool extract_records(struct page_request *page, struct extracted *extracted, struct error *err)
{
    const struct table *table = page->context->table;
    AUTO(extractor_done)
    struct extractor extractor = {
        .page = page,
        .table = table,
        .extracted = extracted,
        .columns = ARENA_NEW(&page->arena, const struct value *, table->column_count),
    };

    for (size_t i = 0; i < table->column_count; i++) {
        if (!template_fill(table->columns[i].template, &page->bindings, &page->arena,
                           &extractor.columns[i], err))
            return false;
    }
    if (document_records(page->document, take_record, &extractor, err))
        return true;
    if (err->status == PAWL_BAD_DATA && extracted->records == 0)
        error_format(err, PAWL_BAD_DATA, "%s. The reply: %s", err->message,
                     page_request_excerpt(page));
    return false;
}
