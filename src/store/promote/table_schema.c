#include "store/promote/table_schema.h"

#include "store/promote/retype.h"

enum { MAX_OWN_COLUMNS = 8 };

struct wanted_column {
    const char *name, *type;
    bool key, found;
};

struct wanted {
    struct wanted_column list[FIELDS_CAPACITY + MAX_OWN_COLUMNS];
    size_t count;
};

static void want(struct wanted *wanted, const char *name, const char *type, bool key)
{
    wanted->list[wanted->count++] = (struct wanted_column){name, type, key, false};
}

static void list_wanted(const struct collection *collection, enum table_role role,
                        struct wanted *wanted)
{
    for (size_t i = 0; i < collection->columns.count; i++) {
        bool key = i < collection->fields.key_count;

        if (collection->columns.of[i].name && i != collection->fields.raw)
            want(wanted, collection->columns.of[i].name,
                 key || role != ROLE_STAGING ? columns_type(collection, i) : "", key);
    }
    want(wanted, "_first_seen_at", "TEXT", false);
    want(wanted, "_fetched_at", "TEXT", false);
    want(wanted, "_round", "INTEGER", false);
    if (columns_has_hash(collection))
        want(wanted, "_hash", "INTEGER", false);
    want(wanted, "_raw", "TEXT", false);
    if (role == ROLE_HISTORY) {
        want(wanted, "_valid_from", "TEXT", false);
        want(wanted, "_valid_to", "TEXT", false);
        want(wanted, "_to_round", "INTEGER", false);
    } else if (collection->has_items) {
        want(wanted, "_item", "TEXT", false);
    }
}

static void add_definition(const struct wanted_column *column, struct buffer *sql)
{
    db_format(sql, "\"%w\"%s%s%s", column->name, *column->type ? " " : "", column->type,
              column->key ? " NOT NULL" : "");
}

static bool create(sqlite3 *db, const struct collection *collection, const char *table,
                   const struct wanted *wanted, enum table_role role, struct error *err)
{
    AUTO(buffer_done) struct buffer columns = {0};
    AUTO(buffer_done) struct buffer keys = {0};

    for (size_t i = 0; i < wanted->count; i++) {
        buffer_add_string(&columns, i > 0 ? ",\n  " : "\n  ");
        add_definition(&wanted->list[i], &columns);
    }
    columns_add_keys(collection, "\"%w\"", ", ", &keys);
    if (role != ROLE_HISTORY)
        return db_run(db, err, "CREATE TABLE \"%w\" (%s,\n  PRIMARY KEY (%s)\n)", table,
                      columns.data, keys.data);
    return db_run(db, err,
                  "CREATE TABLE \"%w\" (%s\n);"
                  "CREATE INDEX \"_pawl_keys_%w\" ON \"%w\" (%s)",
                  table, columns.data, table, table, keys.data);
}

/* Marks the wanted columns that the table has, and lists those whose type is not yet right. */
static bool compare(sqlite3 *db, const char *table, struct wanted *wanted, struct retype *retype,
                    bool *exists, struct error *err)
{
    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *query =
        db_prepare(db, err, "SELECT cid, name, type FROM pragma_table_xinfo(%Q, 'main')", table);

    while (query && db_next(query)) {
        const char *name = db_text(query, 1).data;
        const char *type = db_text(query, 2).data;

        *exists = true;
        for (size_t i = 0; i < wanted->count; i++) {
            struct wanted_column *column = &wanted->list[i];

            if (column->found || sqlite3_stricmp(column->name, name) != 0)
                continue;
            column->found = true;
            if (sqlite3_stricmp(column->type, type) != 0)
                retype_add(retype, sqlite3_column_int(query, 0), type, column->type, column->key);
            break;
        }
    }
    return query && db_finish(query, err);
}

bool table_schema_apply(sqlite3 *db, const struct collection *collection, const char *table,
                        enum table_role role, struct error *err)
{
    struct wanted wanted = {0};
    AUTO(retype_done) struct retype retype = {0};
    bool exists = false;

    list_wanted(collection, role, &wanted);
    if (!compare(db, table, &wanted, &retype, &exists, err))
        return false;
    if (!exists)
        return create(db, collection, table, &wanted, role, err);
    if (!retype_apply(db, table, &retype, err))
        return false;
    for (size_t i = 0; i < wanted.count; i++) {
        AUTO(buffer_done) struct buffer definition = {0};

        if (wanted.list[i].found)
            continue;
        add_definition(&wanted.list[i], &definition);
        if (!db_run(db, err, "ALTER TABLE \"%w\" ADD COLUMN %s", table, definition.data))
            return false;
    }
    return true;
}

/* Adds the index's name to kept, a list of SQL strings. */
static bool create_index(struct store *store, struct names columns, struct buffer *kept,
                         struct error *err)
{
    const char *table = store->collection->table->name;
    AUTO(buffer_done) struct buffer name = {0};
    AUTO(buffer_done) struct buffer list = {0};

    for (size_t i = 0; i < columns.count; i++) {
        int64_t exists = 0;

        if (!db_integer(
                store->db, &exists, err,
                "SELECT 1 FROM pragma_table_xinfo(%Q, 'main') WHERE name = %Q COLLATE NOCASE",
                table, columns.names[i]))
            return false;
        if (!exists) {
            log_say(store->options.log, PAWL_LOG_WARNING,
                    "no index on \"%s\" yet: no record has had that field", columns.names[i]);
            return true;
        }
        db_format(&list, "%s\"%w\"", i > 0 ? ", " : "", columns.names[i]);
    }
    buffer_printf(&name, "_pawl_index %s(", table);
    for (size_t i = 0; i < columns.count; i++)
        buffer_printf(&name, "%s%s", columns.names[i], i + 1 < columns.count ? ", " : ")");
    db_format(kept, ", %Q", name.data);
    return db_run(store->db, err, "CREATE INDEX IF NOT EXISTS \"%w\" ON \"%w\" (%s)", name.data,
                  table, list.data);
}

bool table_schema_indexes(struct store *store, struct error *err)
{
    static const char *const item[] = {"_item"};
    const struct table *table = store->collection->table;
    AUTO(buffer_done) struct buffer kept = {0};
    AUTO(buffer_done) struct buffer drops = {0};

    for (size_t i = 0; i < table->index_count; i++) {
        if (!create_index(store, table->indexes[i], &kept, err))
            return false;
    }
    if (store->collection->has_items && table->for_each->only_changed &&
        !create_index(store, (struct names){item, 1}, &kept, err))
        return false;

    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *query =
        db_prepare(store->db, err,
                   "SELECT name FROM pragma_index_list(%Q, 'main') WHERE name GLOB"
                   " '_pawl_index *' AND name COLLATE NOCASE NOT IN (''%s)",
                   table->name, buffer_string(&kept));

    while (query && db_next(query))
        db_format(&drops, "DROP INDEX \"%w\";", db_text(query, 0).data);
    return query && db_finish(query, err) && db_run(store->db, err, "%s;", buffer_string(&drops));
}
