/* The unfinished round and its walks. */
#include "base/instant.h"
#include "base/json.h"
#include "store/private.h"

#define WALK_COLUMNS \
    "id, items, each, mark, next_mark, cursor, pages, received, page_size, total, least_total," \
    " shifted, rereading, keys, stale_pages"

#define BACK_TO_START \
    "state = 'open', cursor = NULL, pages = 0, received = 0, total = -1, least_total = -1," \
    " shifted = 0, stale_pages = 0"

bool round_forget(sqlite3 *db, const char *table, struct error *err)
{
    int64_t open = 0;

    if (!db_integer(db, &open, err, "SELECT 1 FROM _pawl_rounds WHERE table_name = %Q", table))
        return false;
    return !open ||
           db_run(
               db, err,
               "DROP TABLE IF EXISTS main.\"%w_staging\";"
               "DELETE FROM _pawl_rounds WHERE table_name = %Q;"
               "DELETE FROM _pawl_walks WHERE table_name = %Q;"
               "DELETE FROM _pawl_seen WHERE table_name = %Q;"
               "DELETE FROM _pawl_columns WHERE table_name = %Q AND kinds = 0;"
               "UPDATE _pawl_columns SET staged_kinds = 0 WHERE table_name = %Q AND staged_kinds",
               table, table, table, table, table, table);
}

bool round_write_cursor_file(struct store *store, struct error *err)
{
    struct collection *collection = store->collection;
    const struct table *table = collection->table;

    if (!collection->find_cursor)
        collection->find_cursor =
            db_prepare(store->db, err,
                       "SELECT w.cursor, iif(w.id, w.mark, m.mark) FROM (SELECT %Q AS name)"
                       " LEFT JOIN _pawl_walks w ON w.table_name = name AND w.id = 1 AND %d"
                       " LEFT JOIN _pawl_marks m ON m.table_name = name AND m.item = ''",
                       table->name, !table->for_each);

    sqlite3_stmt *query = collection->find_cursor;
    bool saved =
        query && (!db_next(query) ||
                  cursor_file_save(store->cursor_file, table, db_text(query, 0).data,
                                   table->incremental ? db_text(query, 1).data : NULL, err));

    return query && db_finish(query, err) && saved;
}

/* A change that obeys an edit has to be on disk before the cursor file, its only other record, is
 * written over. */
static bool begin_change(struct store *store, struct txn *txn, struct error *err)
{
    return writer_drain(store->writer, err) &&
           (!store_cursor_edit(store) || db_run(store->db, err, "PRAGMA synchronous = FULL")) &&
           txn_begin(txn, store->db, err);
}

static bool commit_change(struct store *store, struct txn *txn, struct error *err)
{
    return txn_commit(txn, err) &&
           (!store_cursor_edit(store) || db_run(store->db, err, "PRAGMA synchronous = NORMAL")) &&
           staging_load(store, err) && round_write_cursor_file(store, err);
}

bool store_read_round(struct store *store, struct round_state *round, struct error *err)
{
    if (!writer_drain(store->writer, err))
        return false;

    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *query = db_prepare(
        store->db, err,
        "SELECT started_at, edited, marked, server_start, walks, walks_ended, rows, changed_only"
        " FROM _pawl_tables LEFT JOIN _pawl_rounds ON table_name = name WHERE name = %Q",
        store->collection->table->name);

    if (query && db_next(query)) {
        *round = (struct round_state){
            .edited = sqlite3_column_int(query, 1),
            .marked = sqlite3_column_int(query, 2),
            .server_start = sqlite3_column_int64(query, 3),
            .walks = sqlite3_column_int64(query, 4),
            .walks_ended = sqlite3_column_int64(query, 5),
            .rows = sqlite3_column_int64(query, 6),
            .changed_only = sqlite3_column_int(query, 7),
        };
        round->open =
            db_text(query, 0).data && instant_parse(db_text(query, 0), &round->started_at);
    }
    return query && db_finish(query, err);
}

bool store_discard_round(struct store *store, struct error *err)
{
    AUTO(txn_rollback_if_open) struct txn txn = {0};

    return begin_change(store, &txn, err) &&
           round_forget(store->db, store->collection->table->name, err) &&
           commit_change(store, &txn, err);
}

const struct value *store_cursor_edit(const struct store *store)
{
    return cursor_file_edit(store->cursor_file, store->collection->table);
}

/* Keeps the round's summary of its walks true after they were changed. */
static bool recount_walks(struct store *store, struct error *err)
{
    const char *name = store->collection->table->name;

    return db_run(store->db, err,
                  "UPDATE _pawl_rounds SET (walks, walks_ended, marked) ="
                  " (SELECT count(*), total(state != 'open'), count(mark) > 0 FROM _pawl_walks"
                  " WHERE table_name = %Q) WHERE table_name = %Q",
                  name, name);
}

bool store_begin_round(struct store *store, int64_t started_at, bool edited,
                       bool (*list)(void *context, struct error *err), void *context,
                       struct error *err)
{
    AUTO(txn_rollback_if_open) struct txn txn = {0};
    const struct table *table = store->collection->table;
    char start[INSTANT_ISO_SIZE];

    instant_iso(started_at, start);
    store->collection->walks_added = 0;
    if (!begin_change(store, &txn, err) || !round_forget(store->db, table->name, err) ||
        !db_run(store->db, err,
                "INSERT INTO _pawl_rounds (table_name, started_at, item_definition, edited,"
                " parent_round) VALUES (%Q, %Q, %lld, %d,"
                " coalesce((SELECT round FROM _pawl_tables WHERE name = %Q), 0));"
                "UPDATE _pawl_tables SET ahead = 0 WHERE name = %Q",
                table->name, start, (int64_t)table->item_fingerprint, edited,
                table->for_each ? table->for_each->table : NULL, table->name))
        return false;
    store_set_interruptible(store, true);

    bool listed = list(context, err) && recount_walks(store, err);

    store_set_interruptible(store, false);
    return listed && commit_change(store, &txn, err);
}

bool store_add_walk(struct store *store, const struct walk_state *walk, struct error *err)
{
    struct collection *collection = store->collection;

    if (!collection->add_walk)
        collection->add_walk =
            db_prepare(store->db, err,
                       "INSERT INTO _pawl_walks (table_name, id, items, each, mark, cursor)"
                       " VALUES (%Q, ?, ?, ?, ?, ?)",
                       collection->table->name);
    if (!collection->add_walk)
        return false;
    sqlite3_bind_int64(collection->add_walk, 1, ++collection->walks_added);
    db_bind_string(collection->add_walk, 2, walk->items);
    db_bind_string(collection->add_walk, 3, walk->each);
    db_bind_string(collection->add_walk, 4, walk->mark);
    db_bind_string(collection->add_walk, 5, walk->cursor);
    return db_step(collection->add_walk, err);
}

bool store_find_mark(struct store *store, struct text name, struct arena *arena,
                     const struct value **mark, struct error *err)
{
    struct collection *collection = store->collection;

    if (!collection->find_mark)
        collection->find_mark = db_prepare(
            store->db, err, "SELECT mark FROM _pawl_marks WHERE table_name = %Q AND item = ?",
            collection->table->name);
    if (!collection->find_mark)
        return false;
    db_bind_text(collection->find_mark, 1, name);

    /* A mark that does not parse is no mark: the walk starts from the beginning. */
    *mark = db_next(collection->find_mark)
                ? json_parse(arena, arena_copy(arena, db_text(collection->find_mark, 0)),
                             JSON_WHOLE, err)
                : NULL;
    return db_finish(collection->find_mark, err);
}

static struct walk_state read_walk(struct arena *arena, sqlite3_stmt *query)
{
    return (struct walk_state){
        .id = sqlite3_column_int64(query, 0),
        .items = db_copy_string(arena, query, 1),
        .each = db_copy_string(arena, query, 2),
        .mark = db_copy_string(arena, query, 3),
        .next_mark = db_copy_string(arena, query, 4),
        .cursor = db_copy_string(arena, query, 5),
        .pages = sqlite3_column_int64(query, 6),
        .received = sqlite3_column_int64(query, 7),
        .page_size = sqlite3_column_int64(query, 8),
        .total = sqlite3_column_int64(query, 9),
        .least_total = sqlite3_column_int64(query, 10),
        .shifted = sqlite3_column_int(query, 11),
        .rereading = sqlite3_column_int(query, 12),
        .keys = sqlite3_column_int64(query, 13),
        .stale_pages = sqlite3_column_int64(query, 14),
    };
}

bool store_open_walks(struct store *store, int64_t first_id, struct arena *arena,
                      struct walk_state *walks, size_t *count, struct error *err)
{
    if (!writer_drain(store->writer, err))
        return false;

    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *query =
        db_prepare(store->db, err,
                   "SELECT " WALK_COLUMNS " FROM _pawl_walks INDEXED BY _pawl_walks_open"
                   " WHERE table_name = %Q AND state = 'open' AND id >= %lld ORDER BY id LIMIT %d",
                   store->collection->table->name, first_id, (int)*count);

    for (*count = 0; query && db_next(query);)
        walks[(*count)++] = read_walk(arena, query);
    return query && db_finish(query, err);
}

static bool drop_staged_rows(struct store *store, const char *mark, struct error *err)
{
    const char *name = store->collection->table->name;

    return db_run(store->db, err,
                  "DROP TABLE IF EXISTS main.\"%w\";"
                  "UPDATE _pawl_rounds SET staged = 0, marked = %d WHERE table_name = %Q",
                  store->collection->staging_name, mark != NULL, name);
}

bool store_restart_walk(struct store *store, int64_t id, const char *mark, struct error *err)
{
    AUTO(txn_rollback_if_open) struct txn txn = {0};
    const struct table *table = store->collection->table;

    return begin_change(store, &txn, err) &&
           db_run(store->db, err,
                  "UPDATE _pawl_walks SET " BACK_TO_START ", keys = 0, next_mark = NULL, mark = %Q"
                  " WHERE table_name = %Q AND id = %lld;"
                  "DELETE FROM _pawl_seen WHERE table_name = %Q AND walk = %lld",
                  mark, table->name, id, table->name, id) &&
           (table->for_each || drop_staged_rows(store, mark, err)) &&
           commit_change(store, &txn, err);
}

bool store_steer_walk(struct store *store, const char *cursor, struct error *err)
{
    AUTO(txn_rollback_if_open) struct txn txn = {0};
    const char *name = store->collection->table->name;

    /* As a second pass, since the pages from cursor on may all be staged already. */
    return begin_change(store, &txn, err) &&
           db_run(store->db, err,
                  "UPDATE _pawl_walks SET " BACK_TO_START " WHERE table_name = %Q;"
                  "UPDATE _pawl_walks SET cursor = %Q, rereading = 1 WHERE table_name = %Q;"
                  "DELETE FROM _pawl_seen WHERE table_name = %Q;"
                  "UPDATE _pawl_rounds SET edited = 1, walks_ended = 0 WHERE table_name = %Q",
                  name, cursor, name, name, name) &&
           commit_change(store, &txn, err);
}

/* A round's only walk keeps its count of keys, which is staging's. */
static bool reopen_walks(struct store *store, const char *which, bool rereading, int64_t *count,
                         struct error *err)
{
    AUTO(txn_rollback_if_open) struct txn txn = {0};
    const struct table *table = store->collection->table;

    if (!begin_change(store, &txn, err) ||
        !db_run(store->db, err,
                "UPDATE _pawl_walks SET " BACK_TO_START ", rereading = %d, keys = iif(%d, 0, keys)"
                " WHERE table_name = %Q AND state = 'done' AND %s",
                rereading, table->for_each != NULL, table->name, which))
        return false;
    *count = sqlite3_changes64(store->db);
    return *count == 0 || (recount_walks(store, err) && commit_change(store, &txn, err));
}

bool store_reread_walks(struct store *store, int64_t *count, struct error *err)
{
    return reopen_walks(store, "NOT rereading AND (keys < least_total OR shifted)", true, count,
                        err);
}

bool store_reopen_short_walks(struct store *store, struct arena *arena, struct walk_state *first,
                              struct error *err)
{
    int64_t count = 0;

    if (!writer_drain(store->writer, err))
        return false;

    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *query =
        db_prepare(store->db, err,
                   "SELECT " WALK_COLUMNS " FROM _pawl_walks WHERE table_name = %Q"
                   " AND state = 'done' AND keys < least_total LIMIT 1",
                   store->collection->table->name);

    *first = query && db_next(query) ? read_walk(arena, query) : (struct walk_state){0};
    return query && db_finish(query, err) &&
           (first->id == 0 || reopen_walks(store, "keys < least_total", false, &count, err));
}
