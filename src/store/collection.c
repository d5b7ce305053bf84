/* Opening and closing the table that a run is at. */
#include "base/memory.h"
#include "store/private.h"

bool store_open_table(struct store *store, const struct table *table, struct error *err)
{
    if (!store_close_table(store, err))
        return false;
    if (table->column_count > FIELDS_MAX)
        return error_set(err, PAWL_BAD_CONFIG, "\"columns\" is past the limit of %d", FIELDS_MAX);

    struct collection *collection = store->collection = memory_zeroed(sizeof(*collection));

    collection->table = table;
    collection->staging_name = memory_printf("%s_staging", table->name);
    collection->history_name = memory_printf("%s_history", table->name);
    collection->has_items = table->for_each && table->mode == MODE_REPLACE;
    fields_init(&collection->fields, table);
    return tables_register(store, err) && columns_load(store->db, collection, true, err) &&
           staging_load(store, err);
}

bool store_close_table(struct store *store, struct error *err)
{
    bool saved = writer_drain(store->writer, err);
    struct collection *collection = TAKE(store->collection);

    if (!collection)
        return saved;
    if (collection->builder.scrubbed)
        log_say(store->options.log, PAWL_LOG_WARNING,
                "some records held one of the job's secrets; its placeholder is stored instead");
    staging_free(collection->staging);
    sqlite3_finalize(collection->add_walk);
    sqlite3_finalize(collection->find_mark);
    sqlite3_finalize(collection->find_cursor);
    buffer_done(&collection->builder.json);
    buffer_done(&collection->builder.scrubbed_text);
    arena_done(&collection->columns.arena);
    fields_done(&collection->fields);
    free(collection->staging_name);
    free(collection->history_name);
    free(collection);
    return saved;
}
