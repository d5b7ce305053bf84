/* Makes a finished round the table, in one transaction. */
#include "base/file.h"
#include "store/promote/apply.h"
#include "store/promote/table_schema.h"

static void promoter_done(struct promoter *promoter)
{
    buffer_done(&promoter->round.same_key);
}

static bool read_round(struct store *store, struct finished_round *round, struct error *err)
{
    const struct table *table = store->collection->table;
    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *query = db_prepare(
        store->db, err,
        "SELECT rows, staged, walks, edited, marked, changed_only,"
        " (SELECT count(*) FROM _pawl_walks WHERE table_name = name AND state = 'skipped')"
        " FROM _pawl_tables JOIN _pawl_rounds ON table_name = name WHERE name = %Q",
        table->name);

    if (query && db_next(query))
        *round = (struct finished_round){
            .rows = sqlite3_column_int64(query, 0),
            .staged = sqlite3_column_int64(query, 1),
            .walks = sqlite3_column_int64(query, 2),
            .edited = sqlite3_column_int(query, 3),
            .marked = sqlite3_column_int(query, 4),
            .only_changed = sqlite3_column_int(query, 5),
            .skipped_walks = sqlite3_column_int64(query, 6),
        };
    return query && db_finish(query, err);
}

static bool check_round(struct promoter *promoter, struct error *err)
{
    const struct collection *collection = promoter->store->collection;
    const struct finished_round *round = &promoter->round;

    promoter->refused = true;
    if (collection->table->for_each && round->walks > 0 && round->skipped_walks == round->walks &&
        round->rows == 0)
        return error_set(err, PAWL_REFUSED,
                         "all %lld items answered 404 or 410, and the table is still empty. Check "
                         "\"url\"; pawl check --fetch shows the requests",
                         (long long)round->walks);
    for (size_t i = 0; i < collection->columns.count; i++) {
        const struct stored_column *column = &collection->columns.of[i];

        if (column->in_table && column->kinds == 0)
            return error_set(err, PAWL_BAD_DATA,
                             "a column \"%s\" was added to the table while a field of that name "
                             "was being collected. Run again, and the field will get another name",
                             column->name);
    }
    promoter->refused = false;
    return true;
}

static bool prepare_tables(struct promoter *promoter, struct error *err)
{
    sqlite3 *db = promoter->store->db;
    struct collection *collection = promoter->store->collection;
    const struct table *table = collection->table;
    int64_t has_history = 0;
    bool reshaped = false;

    if (!columns_note(db, collection, NULL, &reshaped, err) ||
        !table_schema_apply(db, collection, collection->staging_name,
                            collection->exists ? ROLE_STAGING : ROLE_TABLE, err) ||
        !(collection->exists ? table_schema_apply(db, collection, table->name, ROLE_TABLE, err)
                             : tables_check_free(db, table->name, err)) ||
        !db_integer(db, &has_history, err, "SELECT has_history FROM _pawl_tables WHERE name = %Q",
                    table->name))
        return false;
    columns_add_keys(collection, "t.\"%w\" = s.\"%w\"", " AND ", &promoter->round.same_key);
    return !table->history ||
           ((has_history || tables_check_free(db, collection->history_name, err)) &&
            table_schema_apply(db, collection, collection->history_name, ROLE_HISTORY, err));
}

/* Windows share the table's mark, so they are taken in order and the greatest stays. */
static bool save_marks(struct promoter *promoter, struct error *err)
{
    const struct table *table = promoter->store->collection->table;

    return db_run(
        promoter->store->db, err,
        "DELETE FROM _pawl_marks WHERE table_name = %Q AND %d;"
        "REPLACE INTO _pawl_marks SELECT table_name, coalesce(items -> fullkey, ''), next_mark"
        " FROM _pawl_walks LEFT JOIN json_each(items)"
        " WHERE table_name = %Q AND next_mark NOT NULL %s",
        table->name, !table->for_each, table->name,
        table->for_each && table->for_each->source == EACH_WINDOWS ? "ORDER BY next_mark ->> '$'"
                                                                   : "");
}

static bool close_round(struct promoter *promoter, struct error *err)
{
    struct store *store = promoter->store;
    const struct table *table = store->collection->table;

    return db_run(store->db, err,
                  "UPDATE _pawl_columns SET kinds = kinds | staged_kinds"
                  " WHERE table_name = %Q AND staged_kinds;"
                  "UPDATE _pawl_tables SET round = %lld, rows = %lld, promoted_at = %Q, ahead = %d,"
                  " has_history = has_history OR %d,"
                  " parent_round = (SELECT parent_round FROM _pawl_rounds WHERE table_name = name)"
                  " WHERE name = %Q",
                  table->name, store->collection->round, promoter->counts.rows, promoter->now,
                  1 + promoter->options.full, table->history, table->name) &&
           round_forget(store->db, table->name, err) && runs_update(store, &promoter->counts, err);
}

static bool promote(struct promoter *promoter, struct error *err)
{
    AUTO(txn_rollback_if_open) struct txn txn = {0};
    struct store *store = promoter->store;

    if (!txn_begin(&txn, store->db, err))
        return false;
    instant_iso(instant_now(), promoter->now);
    store_set_interruptible(store, true);

    bool ready = staging_load(store, err) && read_round(store, &promoter->round, err) &&
                 check_round(promoter, err) && prepare_tables(promoter, err) &&
                 apply_rows(promoter, err) && table_schema_indexes(store, err) &&
                 save_marks(promoter, err) && close_round(promoter, err);

    store_set_interruptible(store, false);
    return ready && txn_commit(&txn, err);
}

bool store_promote(struct store *store, struct promotion promotion, struct pawl_counts *counts,
                   struct error *err)
{
    AUTO(promoter_done) struct promoter promoter = {store, promotion, .counts = *counts};
    struct collection *collection = store->collection;
    struct error lesser;

    /* Its success is reported outward, so it has to survive a power cut. */
    if (!writer_drain(store->writer, err) || !db_run(store->db, err, "PRAGMA synchronous = FULL"))
        return false;

    bool promoted = promote(&promoter, err);
    bool restored = db_run(store->db, promoted ? err : &lesser, "PRAGMA synchronous = NORMAL");

    if (promoter.refused && !store_discard_round(store, &lesser))
        *err = lesser;
    if (!promoted)
        return false;
    *counts = promoter.counts;
    collection->exists = true;
    collection->round++;
    if (collection->repeats > 0)
        log_say(store->options.log, PAWL_LOG_INFO,
                "%lld of the records repeated a key, and the last version of each was kept",
                (long long)collection->repeats);

    /* SQLite syncs the folder too, but ignores a failure, after which its files could vanish. */
    return restored &&
           (store->options.scratch ||
            file_sync_folder(sqlite3_db_filename(store->db, "main"), err)) &&
           round_write_cursor_file(store, err);
}
