#include "engine/extract.h"

#include "base/json.h"
#include "base/spelling.h"
#include "store/stage/page.h"

struct harvester {
    struct flight *flight;
    const struct table *table;
    struct harvest *harvest;
    const struct value **columns; /* those from templates are filled once for the page */
    struct arena arena;           /* for one record */
};

static void harvester_done(struct harvester *harvester)
{
    arena_done(&harvester->arena);
}

static const char *quote(struct harvester *harvester, const struct value *value)
{
    return context_excerpt(harvester->flight->context, json_print(&harvester->arena, value),
                           &harvester->arena);
}

/* The first key column without a value. "" can be part of a key, but not all of it. */
static const struct column *missing_key(const struct harvester *harvester)
{
    const struct table *table = harvester->table;
    size_t blanks = 0;

    for (size_t i = 0; i < table->key_count; i++) {
        if (!harvester->columns[i] || harvester->columns[i]->type == VALUE_NULL)
            return &table->columns[i];
        blanks += value_is_blank(harvester->columns[i]);
    }
    return blanks > 0 && blanks == table->key_count ? &table->columns[0] : NULL;
}

static bool refuse(struct harvester *harvester, const struct record *record, const char *reason,
                   struct error *err)
{
    const struct column *key = record->flaw ? NULL : missing_key(harvester);
    struct spelling spelling = {.wanted = key ? key->name : ""};
    const char *advice = key ? "Check \"key\" and \"records\", or set" : "Set";

    VALUE_FOR_EACH(field, record->fields)
        spelling_offer(&spelling, field->name.data);
    if (key && spelling.best && strcmp(spelling.best, key->name) != 0 &&
        (strcasecmp(spelling.best, key->name) == 0 ||
         spelling.distance * 2 <= (int)strlen(key->name)))
        advice = arena_printf(&harvester->arena, "Did you mean \"%s\"? If not, set", spelling.best);
    return error_set(
        err, PAWL_BAD_DATA,
        "record %lld: %s: %s. %s \"on_bad_record\": \"reject\" to put such records aside",
        (long long)harvester->harvest->records, reason, quote(harvester, record->whole), advice);
}

static bool note_watermark(struct harvester *harvester, const struct record *record, bool deleted,
                           struct error *err)
{
    const struct incremental *incremental = harvester->table->incremental;
    struct harvest *harvest = harvester->harvest;
    const struct value *value = record_select(record, incremental->field, &harvester->arena);

    harvest->lacking_field += !value && !deleted;
    if (!watermark_read(incremental, value, &harvest->last, err))
        return error_set(err, PAWL_BAD_DATA, "record %lld: %s is %s, which %s",
                         (long long)harvest->records, incremental->field->source,
                         quote(harvester, value), err->message);
    if (watermark_compare(incremental, &harvest->last, &harvest->greatest) > 0)
        harvest->greatest = harvest->last;
    return true;
}

static const char *find_fault(struct harvester *harvester, const struct record *record)
{
    const struct column *key = record->flaw ? NULL : missing_key(harvester);

    return key ? arena_printf(&harvester->arena, "no value for the key \"%s\"", key->name)
               : record->flaw;
}

static bool take_record(void *context, const struct record *record, struct error *err)
{
    struct harvester *harvester = context;
    const struct table *table = harvester->table;
    struct page_record row = {harvester->columns, record->fields, record->whole, false, NULL};
    uint64_t key = 0;

    arena_clear(&harvester->arena);
    harvester->harvest->records++;
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].selector)
            harvester->columns[i] =
                record_select(record, table->columns[i].selector, &harvester->arena);
    }
    row.rejected = find_fault(harvester, record);
    if (row.rejected && !table->reject_bad_records)
        return refuse(harvester, record, row.rejected, err);
    row.deleted =
        !row.rejected && table->deleted && record_holds(record, table->deleted, &harvester->arena);
    if (!row.rejected && table->incremental && table->incremental->field &&
        !note_watermark(harvester, record, row.deleted, err))
        return false;
    if (!store_add_record(harvester->flight->context->store, &row, &key, err))
        return false;
    harvester->harvest->rejected += row.rejected != NULL;
    harvester->harvest->keys += key;
    return true;
}

bool harvest_records(struct flight *flight, struct harvest *harvest, struct error *err)
{
    const struct table *table = flight->context->table;
    AUTO(harvester_done)
    struct harvester harvester = {
        .flight = flight,
        .table = table,
        .harvest = harvest,
        .columns = ARENA_NEW(&flight->arena, const struct value *, table->column_count),
    };

    for (size_t i = 0; i < table->column_count; i++) {
        if (!template_fill(table->columns[i].template, &flight->bindings, &flight->arena,
                           &harvester.columns[i], err))
            return false;
    }
    if (document_records(flight->document, take_record, &harvester, err))
        return true;
    if (err->status == PAWL_BAD_DATA && harvest->records == 0)
        error_format(err, PAWL_BAD_DATA, "%s. The reply: %s", err->message, flight_excerpt(flight));
    return false;
}
