/* Changes a table in place, so that users' indexes, triggers and columns stay, and see each change.
 */
#include "store/promote/promotion_private.h"

enum { KEY_BYTES_SHOWN = 200 };

void changes_add_version_columns(const struct destination *destination, const char *pattern,
                                 struct buffer *sql)
{
    columns_add_values(destination, pattern, "", sql);
    db_format(sql, pattern, "_fetched_at", "_fetched_at");
    db_format(sql, pattern, "_round", "_round");
    if (columns_has_hash(destination))
        db_format(sql, pattern, "_hash", "_hash");
}

/* Adds a statement that copies columns, a list, to the rows whose staged versions meet condition.
 * Staging leads the join, so that a small round does not scan a large table. */
static void add_update(const struct promotion *promotion, const char *columns,
                       const char *condition, struct buffer *sql)
{
    const struct destination *destination = promotion->destination;
    const char *same_key = promotion->same_key.data;

    db_format(sql,
              "UPDATE \"%w\" AS t SET (%s) = (SELECT %s FROM \"%w\" s WHERE %s) WHERE t._rowid_ IN"
              " (SELECT t._rowid_ FROM \"%w\" s CROSS JOIN \"%w\" t ON %s WHERE %s);",
              destination->table->name, columns, columns, destination->staging_name, same_key,
              destination->staging_name, destination->table->name, same_key, condition);
}

/* Adds the statements that write the staged rows which meet condition. One upsert is quickest. But
 * it would show each changed row to a BEFORE INSERT trigger, and turn the OR REPLACE or OR IGNORE
 * in an UPDATE trigger into OR ABORT. */
static void add_writes(const struct promotion *promotion, const char *condition, bool has_trigger,
                       struct buffer *sql)
{
    const struct destination *destination = promotion->destination;
    const char *name = destination->table->name;
    AUTO(buffer_done) struct buffer keys = {0};
    AUTO(buffer_done) struct buffer values = {0};
    AUTO(buffer_done) struct buffer updates = {0};

    columns_add_keys(destination, "\"%w\"", ", ", &keys);
    changes_add_version_columns(destination, ", \"%w\"", &values);
    changes_add_version_columns(destination, ", \"%w\" = excluded.\"%w\"", &updates);
    if (destination->has_items) {
        buffer_add_string(&values, ", _item");
        buffer_add_string(&updates, ", _item = excluded._item");
    }
    if (has_trigger)
        add_update(promotion, values.data + strlen(", "), condition, sql);
    db_format(sql,
              "INSERT INTO \"%w\" (%s%s, _first_seen_at)"
              " SELECT %s%s, _first_seen_at FROM \"%w\" s WHERE %s",
              name, keys.data, values.data, keys.data, values.data, destination->staging_name,
              condition);
    if (has_trigger)
        db_format(sql, " AND NOT EXISTS (SELECT 1 FROM \"%w\" t WHERE %s);", name,
                  promotion->same_key.data);
    else
        db_format(sql, " ON CONFLICT (%s) DO UPDATE SET %s;", keys.data,
                  updates.data + strlen(", "));
}

/* Runs sql, which is one statement or two, for each row s of table that meets condition, with its
 * rowid as ?1. */
static bool run_for_each_row(struct promotion *promotion, const char *sql, const char *table,
                             const char *condition, const char *action, struct error *err)
{
    sqlite3 *db = promotion->db;
    AUTO(buffer_done) struct buffer key = {0};
    AUTO(sqlite3_finalize_at) sqlite3_stmt *first = NULL;
    AUTO(sqlite3_finalize_at) sqlite3_stmt *second = NULL;

    columns_add_keys(promotion->destination, "printf('%%s = %%s', %Q, quote(s.\"%w\"))",
                     " || ' and ' || ", &key);
    if (sqlite3_prepare_v2(db, sql, -1, &first, &sql) != SQLITE_OK ||
        sqlite3_prepare_v2(db, sql, -1, &second, NULL) != SQLITE_OK)
        return db_fail(db, err);

    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *rows = db_prepare(db, err, "SELECT s._rowid_, %s FROM \"%w\" s WHERE %s",
                                    key.data, table, condition);

    while (rows && db_next(rows)) {
        buffer_truncate(&key, 0);
        buffer_add(&key, text_head(db_text(rows, 1), KEY_BYTES_SHOWN));
        sqlite3_bind_int64(first, 1, sqlite3_column_int64(rows, 0));
        if (second)
            sqlite3_bind_int64(second, 1, sqlite3_column_int64(rows, 0));
        if (!db_step(first, err) || (second && !db_step(second, err))) {
            promotion->refused = db_was_refused(db);
            return error_wrap(err, "%s the row with %s", action, key.data);
        }
    }
    return rows && db_finish(rows, err);
}

static bool write_row_by_row(struct promotion *promotion, bool has_trigger, struct error *err)
{
    const struct destination *destination = promotion->destination;
    AUTO(buffer_done) struct buffer deletion = {0};
    AUTO(buffer_done) struct buffer writes = {0};

    db_format(&deletion, "DELETE FROM \"%w\" WHERE _rowid_ = ?1", destination->table->name);
    add_writes(promotion, "s._rowid_ = ?1", has_trigger, &writes);
    return run_for_each_row(promotion, deletion.data, destination->table->name,
                            "s._rowid_ IN _pawl_doomed", "deleting", err) &&
           run_for_each_row(promotion, writes.data, destination->staging_name, STAGED_CHANGE,
                            "writing", err);
}

/* Adds, for each of the users' unique indexes, the SQL that expression gives. */
static bool add_for_unique_indexes(struct promotion *promotion, const char *expression,
                                   struct buffer *sql, struct error *err)
{
    return db_collect(db_prepare(promotion->db, err,
                                 "SELECT %s FROM sqlite_schema WHERE type = 'index' AND name IN"
                                 " (SELECT name FROM pragma_index_list(%Q, 'main')"
                                 " WHERE \"unique\" AND origin = 'c')",
                                 expression, promotion->destination->table->name),
                      sql, err);
}

static bool write_at_once(struct promotion *promotion, bool has_trigger, bool index_last,
                          struct error *err)
{
    AUTO(buffer_done) struct buffer sql = {0};

    if (index_last &&
        !add_for_unique_indexes(promotion, "printf('DROP INDEX \"%w\";', name)", &sql, err))
        return false;
    db_format(&sql, "DELETE FROM \"%w\" WHERE _rowid_ IN _pawl_doomed;",
              promotion->destination->table->name);
    if (promotion->counts.inserted + promotion->counts.updated > 0)
        add_writes(promotion, STAGED_CHANGE, has_trigger || index_last, &sql);
    if (index_last && !add_for_unique_indexes(promotion, "sql || char(10) || ';'", &sql, err))
        return false;
    if (db_run(promotion->db, err, "%s", sql.data))
        return true;
    promotion->refused = db_was_refused(promotion->db);
    return false;
}

bool changes_apply(struct promotion *promotion, enum apply_way way, struct error *err)
{
    AUTO(buffer_done) struct buffer moves = {0};
    int64_t has_trigger = 0;

    /* A row can move to another item without changing. */
    if (promotion->destination->has_items)
        add_update(promotion, "_item", STAGED_UNCHANGED " AND t._item IS NOT s._item", &moves);

    /* An upsert finds no conflict on a key with a null in it, so that goes the same way. */
    return db_integer(promotion->db, &has_trigger, err,
                      "SELECT 1 FROM sqlite_schema"
                      " WHERE %d OR (type = 'trigger' AND tbl_name = %Q COLLATE NOCASE)",
                      columns_have_null_key(promotion->destination),
                      promotion->destination->table->name) &&
           (way == APPLY_ROW_BY_ROW
                ? write_row_by_row(promotion, has_trigger, err)
                : write_at_once(promotion, has_trigger, way == APPLY_THEN_INDEX, err)) &&
           db_run(promotion->db, err, "%s;", buffer_string(&moves));
}
