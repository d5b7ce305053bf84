#include "store/promote/apply.h"

#include "store/promote/table_schema.h"

/* For fewer rows, a swap saves too little to be worth changing the schema under readers. */
enum { LEAST_WORTH_A_SWAP = 1000 };

static bool rename_staging(struct promoter *promoter, int64_t *deletions, struct error *err)
{
    sqlite3 *db = promoter->store->db;
    const struct collection *collection = promoter->store->collection;

    if (collection->table->deleted) {
        if (!db_run(db, err, "DELETE FROM \"%w\" AS s WHERE " STAGED_DELETION,
                    collection->staging_name))
            return false;
        *deletions = sqlite3_changes64(db);
    }
    return db_run(db, err, "ALTER TABLE \"%w\" RENAME TO \"%w\"", collection->staging_name,
                  collection->table->name);
}

/* With no table yet there is nothing of the user's to keep, so staging becomes it. */
static bool adopt_staging(struct promoter *promoter, struct error *err)
{
    int64_t deletions = 0;

    if (!rename_staging(promoter, &deletions, err))
        return false;
    promoter->counts.rows = promoter->counts.inserted = promoter->round.staged - deletions;
    return true;
}

static bool count_staged(struct promoter *promoter, struct error *err)
{
    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *query =
        db_prepare(promoter->store->db, err,
                   "SELECT total(s._first_seen_at = s._fetched_at), count(s._round),"
                   " count(*) - count(s._fetched_at) FROM \"%w\" s",
                   promoter->store->collection->staging_name);

    if (query && db_next(query)) {
        promoter->counts.inserted = sqlite3_column_int64(query, 0);
        promoter->counts.updated = sqlite3_column_int64(query, 1) - promoter->counts.inserted;
        promoter->counts.unchanged = sqlite3_column_int64(query, 2);
    }
    return query && db_finish(query, err);
}

/* The saved count is off if users have added or removed rows. It is taken again when the round is
 * about to move it, unless that would cost a small round a scan of a large table. */
static bool count_rows(struct promoter *promoter, struct error *err)
{
    const struct pawl_counts *counts = &promoter->counts;
    struct finished_round *round = &promoter->round;

    if (counts->inserted + counts->deleted > 0 &&
        (round->staged + counts->deleted) * 4 >= round->rows &&
        !db_integer(promoter->store->db, &round->rows, err, "SELECT count(*) FROM \"%w\"",
                    promoter->store->collection->table->name))
        return false;
    promoter->counts.rows = round->rows + counts->inserted - counts->deleted;
    return true;
}

static bool check_shrinkage(struct promoter *promoter, int64_t unseen, struct error *err)
{
    int64_t before = promoter->round.rows;
    int64_t after = before + promoter->counts.inserted - unseen;

    promoter->refused = after * 2 < before && !promoter->options.allow_shrink;
    return !promoter->refused ||
           error_set(
               err, PAWL_BAD_DATA,
               "the round would shrink the table from %lld rows to %lld, so it was discarded. "
               "If they are really gone, run with --allow-shrink",
               (long long)before, (long long)after);
}

/* The columns that a version consists of, but for its key and _first_seen_at. */
static void add_version_columns(const struct collection *collection, const char *pattern,
                                struct buffer *sql)
{
    columns_add_values(collection, pattern, "", sql);
    db_format(sql, pattern, "_fetched_at", "_fetched_at");
    db_format(sql, pattern, "_round", "_round");
    if (columns_has_hash(collection))
        db_format(sql, pattern, "_hash", "_hash");
}

static bool save_history(struct promoter *promoter, struct error *err)
{
    const struct collection *collection = promoter->store->collection;
    const char *name = collection->table->name;
    AUTO(buffer_done) struct buffer insert = {0};

    db_format(&insert, "INSERT INTO \"%w\" (_first_seen_at, _valid_from, _to_round",
              collection->history_name);
    columns_add_keys(collection, ", \"%w\"", "", &insert);
    add_version_columns(collection, ", \"%w\"", &insert);
    db_format(&insert, ", _valid_to) SELECT t._first_seen_at, t._fetched_at, %lld",
              collection->round);
    columns_add_keys(collection, ", t.\"%w\"", "", &insert);
    add_version_columns(collection, ", t.\"%w\"", &insert);
    return db_run(promoter->store->db, err,
                  "%s, s._fetched_at FROM \"%w\" s CROSS JOIN \"%w\" t ON %s WHERE " STAGED_CHANGE
                  ";"
                  "%s, %Q FROM \"%w\" t WHERE t._rowid_ IN _pawl_doomed",
                  insert.data, collection->staging_name, name, promoter->round.same_key.data,
                  insert.data, promoter->now, name);
}

/* Copies columns, a list, to the rows whose staged versions meet condition. Staging leads the
 * join, so that a small round does not scan a large table. */
static bool update_rows(struct promoter *promoter, const char *columns, const char *condition,
                        struct error *err)
{
    const struct collection *collection = promoter->store->collection;
    const char *same_key = promoter->round.same_key.data;

    return db_run(promoter->store->db, err,
                  "UPDATE \"%w\" AS t SET (%s) = (SELECT %s FROM \"%w\" s WHERE %s)"
                  " WHERE t._rowid_ IN"
                  " (SELECT t._rowid_ FROM \"%w\" s CROSS JOIN \"%w\" t ON %s WHERE %s)",
                  collection->table->name, columns, columns, collection->staging_name, same_key,
                  collection->staging_name, collection->table->name, same_key, condition);
}

/* One upsert is quickest. But it would show each changed row to a BEFORE INSERT trigger, and turn
 * the OR REPLACE or OR IGNORE in an UPDATE trigger into OR ABORT. */
static bool write_changes(struct promoter *promoter, struct error *err)
{
    sqlite3 *db = promoter->store->db;
    const struct collection *collection = promoter->store->collection;
    const char *name = collection->table->name;
    AUTO(buffer_done) struct buffer keys = {0};
    AUTO(buffer_done) struct buffer values = {0};
    AUTO(buffer_done) struct buffer updates = {0};
    AUTO(buffer_done) struct buffer insert = {0};
    int64_t has_trigger = 0;

    columns_add_keys(collection, "\"%w\"", ", ", &keys);
    add_version_columns(collection, ", \"%w\"", &values);
    add_version_columns(collection, ", \"%w\" = excluded.\"%w\"", &updates);
    if (collection->has_items) {
        buffer_add_string(&values, ", _item");
        buffer_add_string(&updates, ", _item = excluded._item");
    }
    db_format(&insert,
              "INSERT INTO \"%w\" (%s%s, _first_seen_at)"
              " SELECT %s%s, _first_seen_at FROM \"%w\" s WHERE " STAGED_CHANGE,
              name, keys.data, values.data, keys.data, values.data, collection->staging_name);
    if (!db_integer(db, &has_trigger, err,
                    "SELECT 1 FROM sqlite_schema"
                    " WHERE type = 'trigger' AND tbl_name = %Q COLLATE NOCASE",
                    name))
        return false;
    if (!has_trigger)
        return db_run(db, err, "%s ON CONFLICT (%s) DO UPDATE SET %s", insert.data, keys.data,
                      updates.data + strlen(", "));
    return update_rows(promoter, values.data + strlen(", "), STAGED_CHANGE, err) &&
           db_run(db, err, "%s AND NOT EXISTS (SELECT 1 FROM \"%w\" t WHERE %s)", insert.data, name,
                  promoter->round.same_key.data);
}

/* A row can move to another item without changing. */
static bool update_items(struct promoter *promoter, struct error *err)
{
    return update_rows(promoter, "_item", STAGED_UNCHANGED " AND t._item IS NOT s._item", err);
}

/* Whether staging can take the table's place with no one the wiser: it has a new version of each
 * row that stays, the two are defined alike, and no user has built on the table. */
static bool can_swap(struct promoter *promoter, bool *can, struct error *err)
{
    sqlite3 *db = promoter->store->db;
    const struct collection *collection = promoter->store->collection;
    const struct pawl_counts *counts = &promoter->counts;
    const char *name = collection->table->name;
    int64_t result = 0;

    if (counts->unchanged > 0 || counts->updated < LEAST_WORTH_A_SWAP ||
        counts->inserted + counts->updated != counts->rows)
        return true;
    if (!table_schema_apply(db, collection, collection->staging_name, ROLE_TABLE, err) ||
        !db_integer(
            db, &result, err,
            "SELECT (SELECT count(DISTINCT substr(sql, instr(sql, '(' || char(10)))) = 1"
            " FROM sqlite_schema WHERE type = 'table' AND name COLLATE NOCASE IN (%Q, %Q))"
            " AND NOT EXISTS (SELECT 1 FROM sqlite_schema WHERE tbl_name = %Q COLLATE NOCASE"
            " AND type != 'table' AND sql NOT NULL AND name NOT GLOB '_pawl_index *')"
            " AND NOT EXISTS (SELECT 1 FROM \"%w\" t WHERE t._rowid_ NOT IN _pawl_doomed"
            " AND NOT EXISTS (SELECT 1 FROM \"%w\" s WHERE %s))",
            name, collection->staging_name, name, name, collection->staging_name,
            promoter->round.same_key.data))
        return false;
    *can = result;
    return true;
}

/* In place, so that users' indexes, triggers and columns stay, and see each change. */
static bool apply_changes(struct promoter *promoter, struct error *err)
{
    const struct collection *collection = promoter->store->collection;

    return db_run(promoter->store->db, err, "DELETE FROM \"%w\" WHERE _rowid_ IN _pawl_doomed",
                  collection->table->name) &&
           (promoter->counts.inserted + promoter->counts.updated == 0 ||
            write_changes(promoter, err)) &&
           (!collection->has_items || update_items(promoter, err));
}

static bool merge_staging(struct promoter *promoter, struct error *err)
{
    struct store *store = promoter->store;
    const struct table *table = store->collection->table;
    int64_t unseen = 0;
    int64_t deletions = 0;
    bool swap = false;

    return count_staged(promoter, err) &&
           deletions_list(store, &promoter->round, &promoter->counts.deleted, &unseen, err) &&
           count_rows(promoter, err) && check_shrinkage(promoter, unseen, err) &&
           (!table->history || save_history(promoter, err)) && can_swap(promoter, &swap, err) &&
           (swap ? db_run(store->db, err, "DROP TABLE \"%w\"", table->name) &&
                       rename_staging(promoter, &deletions, err)
                 : apply_changes(promoter, err)) &&
           db_run(store->db, err, "DROP TABLE _pawl_doomed");
}

bool apply_rows(struct promoter *promoter, struct error *err)
{
    return promoter->store->collection->exists ? merge_staging(promoter, err)
                                               : adopt_staging(promoter, err);
}
