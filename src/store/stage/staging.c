/* What the writer does with a page: its rows, then its walk's position, in the same transaction. */
#include "base/instant.h"
#include "base/memory.h"
#include "store/promote/table_schema.h"
#include "store/stage/upsert.h"

enum statement { MOVE_WALK, END_WALK, SEE_KEY, FORGET_KEYS, REJECT, UPDATE_ROUND, STATEMENT_COUNT };

static const char *const STATEMENTS[STATEMENT_COUNT] = {
    [MOVE_WALK] = "UPDATE _pawl_walks SET pages = ?2, received = ?3, page_size = ?4, total = ?5,"
                  " least_total = ?6, shifted = ?7, keys = keys + ?8,"
                  " stale_pages = iif(?9, 0, stale_pages + 1), cursor = ?10, next_mark = ?11"
                  " WHERE table_name = %Q AND id = ?1",
    [END_WALK] = "UPDATE _pawl_walks SET state = iif(?2, 'skipped', 'done')"
                 " WHERE table_name = %Q AND id = ?1",
    [SEE_KEY] = "INSERT OR IGNORE INTO _pawl_seen VALUES (%Q, ?1, ?2)",
    [FORGET_KEYS] = "DELETE FROM _pawl_seen WHERE table_name = %Q AND walk = ?1",
    [REJECT] = "REPLACE INTO _pawl_rejects VALUES (%Q, ?1, ?2, ?3, ?4)",
    [UPDATE_ROUND] = "UPDATE _pawl_rounds SET staged = staged + ?1, walks_ended = walks_ended + ?2,"
                     " server_start = max(server_start, ?3) WHERE table_name = %Q",
};

struct staging {
    sqlite3_stmt *statements[STATEMENT_COUNT];
    struct upsert *upsert; /* NULL until the first rows come */

    /* The page under way, over all its slices. */
    int64_t keys;
    bool saw_new_key;

    /* The transaction under way. */
    int64_t staged, walks_ended, server_start;
    struct pawl_counts counts;
};

void staging_free(struct staging *staging)
{
    if (!staging)
        return;
    for (size_t i = 0; i < STATEMENT_COUNT; i++)
        sqlite3_finalize(staging->statements[i]);
    upsert_free_at(&staging->upsert);
    free(staging);
}

bool staging_load(struct store *store, struct error *err)
{
    struct collection *collection = store->collection;

    staging_free(collection->staging);
    collection->staging = memory_zeroed(sizeof(struct staging));
    return columns_load(store->db, collection, false, err);
}

/* The statement with its first parameters bound to values; NULL on failure. */
static sqlite3_stmt *bind_statement(struct store *store, enum statement which,
                                    const int64_t *values, size_t count, struct error *err)
{
    sqlite3_stmt **statement = &store->collection->staging->statements[which];

    if (!*statement)
        *statement = db_prepare(store->db, err, STATEMENTS[which], store->collection->table->name);
    for (size_t i = 0; *statement && i < count; i++)
        sqlite3_bind_int64(*statement, (int)i + 1, values[i]);
    return *statement;
}

static bool run_statement(struct store *store, enum statement which, const int64_t *values,
                          size_t count, struct error *err)
{
    sqlite3_stmt *statement = bind_statement(store, which, values, count, err);

    return statement && db_step(statement, err);
}

static bool make_room(struct store *store, const struct rows *rows, struct error *err)
{
    struct collection *collection = store->collection;
    struct staging *staging = collection->staging;
    bool reshaped = !staging->upsert;

    if (!columns_note(store->db, collection, rows->kinds, &reshaped, err))
        return false;
    if (!reshaped)
        return true;
    upsert_free_at(&staging->upsert);
    staging->upsert =
        table_schema_apply(store->db, collection, collection->staging_name, ROLE_STAGING, err)
            ? upsert_new(store->db, collection, err)
            : NULL;
    return staging->upsert != NULL;
}

static bool reject(struct store *store, const struct page *page, const struct row *row,
                   struct error *err)
{
    const struct cell *cells = page->rows.cells + row->first_cell;
    sqlite3_stmt *insert = bind_statement(store, REJECT, (int64_t[]){(int64_t)row->hash}, 1, err);
    char fetched_at[INSTANT_ISO_SIZE];

    if (!insert)
        return false;
    instant_iso(page->fetched_at, fetched_at);
    db_bind_text(insert, 2, cell_text(&page->rows, &cells[0]));
    db_bind_text(insert, 3, cell_text(&page->rows, &cells[1]));
    db_bind_string(insert, 4, fetched_at);
    return db_step(insert, err);
}

/* Staging tells which keys are new only to a first pass that has it to itself. A walk of one page
 * with no total has no use for knowing. */
static bool needs_own_keys(const struct table *table, const struct walk_state *walk)
{
    return (table->for_each || walk->rereading) &&
           (walk->state == WALK_OPEN || walk->least_total >= 0);
}

static bool add_rows(struct store *store, const struct page *page, struct error *err)
{
    struct collection *collection = store->collection;
    struct staging *staging = collection->staging;
    bool own_keys = needs_own_keys(collection->table, &page->walk);

    upsert_set_page(staging->upsert, page);
    for (size_t i = 0; i < page->rows.count; i++) {
        const struct row *row = &page->rows.rows[i];
        bool new_to_round = true;

        if (row->state == ROW_REJECTED ? !reject(store, page, row, err)
                                       : !upsert_row(staging->upsert, row, &new_to_round, err))
            return false;
        if (own_keys && !run_statement(store, SEE_KEY,
                                       (int64_t[]){page->walk.id, (int64_t)row->key_hash}, 2, err))
            return false;

        /* A rejected record counts toward the total, but is no proof of getting anywhere. */
        bool rejected = row->state == ROW_REJECTED;
        bool new_to_pass = own_keys ? sqlite3_changes(store->db) > 0 : new_to_round && !rejected;

        staging->staged += new_to_round && !rejected;
        staging->keys += collection->table->for_each ? new_to_pass || rejected : new_to_round;
        staging->saw_new_key |= new_to_pass;
        collection->repeats += !new_to_round && !page->walk.rereading;
    }
    return true;
}

static bool move_walk(struct store *store, const struct walk_state *walk, struct error *err)
{
    struct staging *staging = store->collection->staging;
    const int64_t values[] = {
        walk->id,          walk->pages,   walk->received, walk->page_size,      walk->total,
        walk->least_total, walk->shifted, staging->keys,  staging->saw_new_key,
    };
    sqlite3_stmt *move = bind_statement(store, MOVE_WALK, values, COUNT_OF(values), err);

    if (!move)
        return false;
    db_bind_string(move, COUNT_OF(values) + 1, walk->cursor);
    db_bind_string(move, COUNT_OF(values) + 2, walk->next_mark);
    staging->keys = 0;
    staging->saw_new_key = false;
    if (!db_step(move, err))
        return false;
    if (walk->state == WALK_OPEN)
        return true;
    staging->walks_ended++;
    return run_statement(store, END_WALK, (int64_t[]){walk->id, walk->state == WALK_SKIPPED}, 2,
                         err) &&
           run_statement(store, FORGET_KEYS, &walk->id, 1, err);
}

bool staging_add(struct store *store, const struct page *page, struct error *err)
{
    struct staging *staging = store->collection->staging;

    if (page->rows.count > 0 && !(make_room(store, &page->rows, err) && add_rows(store, page, err)))
        return false;
    if (page->end == PAGE_CONTINUES)
        return true;
    staging->counts = page->counts;
    staging->server_start = page->server_start;
    return move_walk(store, &page->walk, err);
}

bool staging_commit(struct store *store, struct txn *txn, struct error *err)
{
    struct staging *staging = store->collection->staging;
    const int64_t values[] = {staging->staged, staging->walks_ended, staging->server_start};

    staging->staged = staging->walks_ended = 0;
    return run_statement(store, UPDATE_ROUND, values, COUNT_OF(values), err) &&
           runs_update(store, &staging->counts, err) && txn_commit(txn, err) &&
           (store->collection->table->for_each || round_write_cursor_file(store, err));
}
