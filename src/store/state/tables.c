/* _pawl_tables: which tables are pawl's, and whether the job still means the same by them. */
#include "base/memory.h"
#include "store/private.h"

struct registration {
    bool found, same_key, same_definition, same_items;
    bool promoted, has_history, has_round;
    int64_t round, stale_round;
};

bool tables_exists(sqlite3 *db, const char *name, bool *exists, struct error *err)
{
    int64_t found = 0;

    if (!db_integer(
            db, &found, err,
            "SELECT 1 FROM sqlite_schema WHERE type != 'trigger' AND name = %Q COLLATE NOCASE",
            name))
        return false;
    *exists = found;
    return true;
}

static bool read_registration(sqlite3 *db, const struct table *table, struct registration *known,
                              struct error *err)
{
    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *query = db_prepare(
        db, err,
        "SELECT key = %Q, definition IN (%lld, %lld), coalesce(item_definition = %lld, 1),"
        " promoted_at NOT NULL, has_history, started_at NOT NULL, round, stale_round"
        " FROM _pawl_tables LEFT JOIN _pawl_rounds ON table_name = name WHERE name = %Q",
        table->key_definition, (int64_t)table->fingerprint, (int64_t)table->format_1_fingerprint,
        (int64_t)table->item_fingerprint, table->name);

    if (query && db_next(query))
        *known = (struct registration){
            .found = true,
            .same_key = sqlite3_column_int(query, 0),
            .same_definition = sqlite3_column_int(query, 1),
            .same_items = sqlite3_column_int(query, 2),
            .promoted = sqlite3_column_int(query, 3),
            .has_history = sqlite3_column_int(query, 4),
            .has_round = sqlite3_column_int(query, 5),
            .round = sqlite3_column_int64(query, 6),
            .stale_round = sqlite3_column_int64(query, 7),
        };
    return query && db_finish(query, err);
}

/* So that the next round is a full one. */
static bool forget_progress(sqlite3 *db, const char *name, struct error *err)
{
    return round_forget(db, name, err) &&
           db_run(db, err,
                  "DELETE FROM _pawl_marks WHERE table_name = %Q;"
                  "DELETE FROM _pawl_missed WHERE table_name = %Q;"
                  "UPDATE _pawl_tables SET parent_round = 0, ahead = 0 WHERE name = %Q",
                  name, name, name);
}

/* The round's number stays, since tables that follow this one by only_changed remember it. History
 * that stays needs its columns to keep their names and types. */
static bool forget_rows(sqlite3 *db, const char *name, struct error *err)
{
    return db_run(db, err,
                  "DELETE FROM _pawl_columns WHERE table_name = %Q"
                  " AND NOT (SELECT has_history FROM _pawl_tables WHERE name = table_name);"
                  "DELETE FROM _pawl_rejects WHERE table_name = %Q;"
                  "UPDATE _pawl_tables SET rows = 0, promoted_at = NULL WHERE name = %Q",
                  name, name, name);
}

/* Pawl's record that it made a table is not enough: someone may have put their own in its place. */
static bool check_name(sqlite3 *db, const char *name, bool made, struct error *err)
{
    bool exists = false;
    int64_t own_columns = 0;

    if (!tables_exists(db, name, &exists, err) ||
        (made && !db_integer(db, &own_columns, err,
                             "SELECT 1 FROM pragma_table_info(%Q, 'main')"
                             " WHERE name IN ('_first_seen_at', '_fetched_at', '_round')",
                             name)))
        return false;
    return !exists || own_columns ||
           error_set(err, PAWL_STORAGE,
                     "the database already has a \"%s\" that pawl did not make. Rename it or the "
                     "job's table, or name another file with --db",
                     name);
}

bool tables_check_free(sqlite3 *db, const char *name, struct error *err)
{
    return check_name(db, name, false, err);
}

/* With made_only, it checks just the names of tables that pawl has made. */
static bool check_names(sqlite3 *db, const struct table *table, const struct registration *known,
                        bool made_only, struct error *err)
{
    const struct {
        const char *suffix;
        bool made, needed;
    } names[] = {
        {"", known->promoted, true},
        {"_staging", known->has_round, true},
        {"_history", known->has_history, table->history},
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO(free_at) char *name = memory_printf("%s%s", table->name, names[i].suffix);

        if ((made_only ? names[i].made : names[i].needed) &&
            !check_name(db, name, names[i].made, err))
            return false;
    }
    return true;
}

bool tables_check_job_fits(sqlite3 *db, const struct pawl_job *job, struct error *err)
{
    for (size_t i = 0; i < job->table_count; i++) {
        if (!check_names(db, &job->tables[i], &(struct registration){0}, false, err))
            return false;
    }
    return true;
}

static bool check_key(const struct table *table, const struct registration *known,
                      struct error *err)
{
    return known->same_key || !(known->promoted || known->has_history) ||
           error_set(err, PAWL_BAD_CONFIG,
                     "\"key\" has changed since the table was collected. Change it back, or start "
                     "afresh with: pawl reset JOB --drop --table %s",
                     table->name);
}

/* Staging is made with a round's first page, so it is missing only if someone dropped it. */
static bool has_lost_staging(struct store *store, bool *lost, struct error *err)
{
    int64_t staged = 0;
    bool exists = false;

    if (!db_integer(store->db, &staged, err,
                    "SELECT staged FROM _pawl_rounds WHERE table_name = %Q",
                    store->collection->table->name) ||
        !tables_exists(store->db, store->collection->staging_name, &exists, err))
        return false;
    *lost = staged > 0 && !exists;
    return true;
}

static bool discard_outdated(struct store *store, const struct registration *known,
                             struct error *err)
{
    const struct log *log = store->options.log;
    const char *name = store->collection->table->name;
    bool lost = false;

    if (known->promoted && !store->collection->exists) {
        log_say(log, PAWL_LOG_WARNING, "the table was dropped, so a full round follows");
        return forget_progress(store->db, name, err) && forget_rows(store->db, name, err);
    }
    if (!known->same_definition || !known->same_key) {
        if (known->promoted || known->has_round)
            log_say(log, PAWL_LOG_INFO,
                    "the job's settings have changed, so any unfinished round and watermark are "
                    "discarded, and a full round follows");
        return forget_progress(store->db, name, err);
    }
    if (!has_lost_staging(store, &lost, err))
        return false;
    if (known->same_items && !lost)
        return true;
    log_say(log, PAWL_LOG_INFO, "%s, so the unfinished round is discarded",
            lost ? "the staging table was dropped" : "\"for_each\" has changed");
    return round_forget(store->db, name, err);
}

/* Promotion adds such a column again, but empty, and the rows' hashes would keep it so. */
static bool notice_lost_column(struct store *store, struct registration *known, struct error *err)
{
    const char *name = store->collection->table->name;
    int64_t lost = 0;

    if (!store->collection->exists || known->stale_round == known->round)
        return true;
    if (!db_integer(store->db, &lost, err,
                    "SELECT 1 FROM _pawl_columns WHERE table_name = %Q AND kinds != 0 AND"
                    " column_name COLLATE NOCASE NOT IN (SELECT name FROM pragma_table_xinfo(%Q))",
                    name, name))
        return false;
    if (!lost)
        return true;
    log_say(store->options.log, PAWL_LOG_WARNING,
            "a column was dropped or renamed, so a full round follows and brings it back");
    known->stale_round = known->round;
    return forget_progress(store->db, name, err) &&
           db_run(store->db, err, "UPDATE _pawl_tables SET stale_round = round WHERE name = %Q",
                  name);
}

bool tables_register(struct store *store, struct error *err)
{
    AUTO(txn_rollback_if_open) struct txn txn = {0};
    struct collection *collection = store->collection;
    const struct table *table = collection->table;
    struct registration known = {0};

    if (!txn_begin(&txn, store->db, err) || !read_registration(store->db, table, &known, err) ||
        !check_key(table, &known, err) || !check_names(store->db, table, &known, false, err) ||
        !tables_exists(store->db, table->name, &collection->exists, err) ||
        (known.found && !discard_outdated(store, &known, err)) ||
        !notice_lost_column(store, &known, err))
        return false;
    collection->round = known.round + 1;
    collection->stale_round = known.stale_round;
    return db_run(store->db, err,
                  "INSERT INTO _pawl_tables (name, key, definition) VALUES (%Q, %Q, %lld)"
                  " ON CONFLICT DO UPDATE SET key = excluded.key, definition = excluded.definition",
                  table->name, table->key_definition, (int64_t)table->fingerprint) &&
           txn_commit(&txn, err);
}

static bool drop_rows(sqlite3 *db, const char *name, const struct registration *known,
                      struct error *err)
{
    return (!known->promoted || db_run(db, err, "DROP TABLE IF EXISTS \"%w\"", name)) &&
           (!known->has_history || db_run(db, err, "DROP TABLE IF EXISTS \"%w_history\"", name)) &&
           db_run(db, err, "UPDATE _pawl_tables SET has_history = 0 WHERE name = %Q", name) &&
           forget_rows(db, name, err);
}

bool store_reset_table(struct store *store, const struct table *table, bool drop, struct error *err)
{
    AUTO(txn_rollback_if_open) struct txn txn = {0};
    struct registration known = {0};

    return store_close_table(store, err) && txn_begin(&txn, store->db, err) &&
           read_registration(store->db, table, &known, err) &&
           check_names(store->db, table, &known, true, err) &&
           forget_progress(store->db, table->name, err) &&
           (!drop || drop_rows(store->db, table->name, &known, err)) && txn_commit(&txn, err) &&
           cursor_file_save(store->cursor_file, table, NULL, NULL, err);
}

bool store_is_ahead(struct store *store, const struct table *table, bool full, bool *ahead,
                    int64_t *rows, struct error *err)
{
    int64_t promoted = 0;
    bool exists = false;

    if (!writer_drain(store->writer, err) || !tables_exists(store->db, table->name, &exists, err) ||
        !db_integer(store->db, rows, err, "SELECT rows FROM _pawl_tables WHERE name = %Q",
                    table->name) ||
        !db_integer(store->db, &promoted, err,
                    "SELECT 1 FROM _pawl_tables"
                    " WHERE name = %Q AND ahead > %d AND key = %Q AND definition = %lld",
                    table->name, full, table->key_definition, (int64_t)table->fingerprint))
        return false;
    *ahead = exists && promoted && !cursor_file_edit(store->cursor_file, table);
    return true;
}

bool store_clear_ahead(struct store *store, const struct table *table, struct error *err)
{
    return writer_drain(store->writer, err) &&
           db_run(store->db, err, "UPDATE _pawl_tables SET ahead = 0 WHERE name = %Q AND ahead",
                  table->name);
}
