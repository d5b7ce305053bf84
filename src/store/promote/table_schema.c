#include "store/promote/table_schema.h"

#include "store/promote/retype.h"

enum { MAX_OWN_COLUMNS = 8 };

struct wanted_column {
    const char *name, *type;
    const char *recorded_type; /* the one that pawl last gave it */
    bool key, not_null, converts, found;
};

struct wanted {
    struct wanted_column list[FIELDS_CAPACITY + MAX_OWN_COLUMNS];
    size_t count;
};

static void want(struct wanted *wanted, const char *name, const char *type)
{
    wanted->list[wanted->count++] = (struct wanted_column){name, type, .recorded_type = type};
}

static void want_field(struct wanted *wanted, const struct destination *destination, size_t field,
                       enum table_role role, bool is_staging)
{
    bool key = field < destination->fields.key_count;
    const struct stored_column *column = &destination->columns.of[field];

    /* History holds versions from before the job gave a type, and must not bend them. */
    __auto_type type_of = role == ROLE_HISTORY ? columns_type : columns_table_type;

    wanted->list[wanted->count++] = (struct wanted_column){
        .name = column->name,
        .type = key || role != ROLE_STAGING ? type_of(destination, field, true) : "",
        .recorded_type = is_staging ? "" : type_of(destination, field, false),
        .key = key,
        .not_null = key && !((column->kinds | column->staged_kinds) & KIND_NULL_KEY),
        .converts = key || (role == ROLE_TABLE && !is_staging &&
                            column->job_type != destination->fields.list[field].type),
    };
}

static void list_wanted(const struct destination *destination, const char *table,
                        enum table_role role, struct wanted *wanted)
{
    for (size_t i = 0; i < destination->columns.count; i++) {
        if (destination->columns.of[i].name && i != destination->fields.raw)
            want_field(wanted, destination, i, role, table == destination->staging_name);
    }
    want(wanted, "_first_seen_at", "TEXT");
    want(wanted, "_fetched_at", "TEXT");
    want(wanted, "_round", "INTEGER");
    if (columns_has_hash(destination))
        want(wanted, "_hash", "INTEGER");
    want(wanted, "_raw", "TEXT");
    if (role == ROLE_HISTORY) {
        want(wanted, "_valid_from", "TEXT");
        want(wanted, "_valid_to", "TEXT");
        want(wanted, "_to_round", "INTEGER");
    } else if (destination->has_items) {
        want(wanted, "_item", "TEXT");
    }
}

static void add_definition(const struct wanted_column *column, struct buffer *sql)
{
    db_format(sql, "\"%w\"%s%s%s", column->name, *column->type ? " " : "", column->type,
              column->not_null ? " NOT NULL" : "");
}

static bool create(sqlite3 *db, const struct destination *destination, const char *table,
                   const struct wanted *wanted, enum table_role role, struct error *err)
{
    AUTO(buffer_done) struct buffer columns = {0};
    AUTO(buffer_done) struct buffer keys = {0};

    for (size_t i = 0; i < wanted->count; i++) {
        buffer_add_string(&columns, i > 0 ? ",\n  " : "\n  ");
        add_definition(&wanted->list[i], &columns);
    }
    columns_add_keys(destination, "\"%w\"", ", ", &keys);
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
    sqlite3_stmt *query = db_prepare(
        db, err, "SELECT cid, name, type, \"notnull\" FROM pragma_table_xinfo(%Q, 'main')", table);

    while (query && db_next(query)) {
        const char *name = db_text(query, 1).data;
        const char *type = db_text(query, 2).data;

        *exists = true;
        for (size_t i = 0; i < wanted->count; i++) {
            struct wanted_column *column = &wanted->list[i];

            if (column->found || sqlite3_stricmp(column->name, name) != 0)
                continue;
            column->found = true;

            bool differs = sqlite3_stricmp(column->type, type) != 0;
            bool allows_null = column->key && !column->not_null && sqlite3_column_int(query, 3);

            /* Under a type that someone else gave it, pawl cannot know what the column holds. */
            if (differs || allows_null)
                retype_add(retype, sqlite3_column_int(query, 0), type, column->type,
                           differs && (column->converts ||
                                       sqlite3_stricmp(column->recorded_type, type) != 0),
                           allows_null);
            break;
        }
    }
    return query && db_finish(query, err);
}

bool table_schema_apply(sqlite3 *db, const struct destination *destination, const char *table,
                        enum table_role role, struct error *err)
{
    struct wanted wanted = {0};
    AUTO(retype_done) struct retype retype = {0};
    bool exists = false;

    list_wanted(destination, table, role, &wanted);
    if (!compare(db, table, &wanted, &retype, &exists, err))
        return false;
    if (!exists)
        return create(db, destination, table, &wanted, role, err);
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
static bool create_index(sqlite3 *db, const char *table, const struct log *log,
                         struct names columns, struct buffer *kept, struct error *err)
{
    AUTO(buffer_done) struct buffer name = {0};
    AUTO(buffer_done) struct buffer list = {0};

    for (size_t i = 0; i < columns.count; i++) {
        int64_t exists = 0;

        if (!db_integer(
                db, &exists, err,
                "SELECT 1 FROM pragma_table_xinfo(%Q, 'main') WHERE name = %Q COLLATE NOCASE",
                table, columns.names[i]))
            return false;
        if (!exists) {
            log_say(log, PAWL_LOG_WARNING, "no index on \"%s\" yet: no record has had that field",
                    columns.names[i]);
            return true;
        }
        db_format(&list, "%s\"%w\"", i > 0 ? ", " : "", columns.names[i]);
    }
    buffer_printf(&name, "_pawl_index %s(", table);
    for (size_t i = 0; i < columns.count; i++)
        buffer_printf(&name, "%s%s", columns.names[i], i + 1 < columns.count ? ", " : ")");
    db_format(kept, ", %Q", name.data);
    return db_run(db, err, "CREATE INDEX IF NOT EXISTS \"%w\" ON \"%w\" (%s)", name.data, table,
                  list.data);
}

bool table_schema_indexes(sqlite3 *db, const struct destination *destination, const struct log *log,
                          struct error *err)
{
    const struct table *table = destination->table;
    AUTO(buffer_done) struct buffer kept = {0};
    AUTO(buffer_done) struct buffer drops = {0};

    for (size_t i = 0; i < table->index_count; i++) {
        if (!create_index(db, table->name, log, table->indexes[i], &kept, err))
            return false;
    }

    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *query =
        db_prepare(db, err,
                   "SELECT name FROM pragma_index_list(%Q, 'main') WHERE name GLOB"
                   " '_pawl_index *' AND name COLLATE NOCASE NOT IN (''%s)",
                   table->name, buffer_string(&kept));

    while (query && db_next(query))
        db_format(&drops, "DROP INDEX \"%w\";", db_text(query, 0).data);
    return query && db_finish(query, err) && db_run(db, err, "%s;", buffer_string(&drops));
}

static bool check_key_is_unique(sqlite3 *db, const struct destination *destination,
                                struct error *err)
{
    AUTO(buffer_done) struct buffer keys = {0};

    columns_add_keys(destination, "\"%w\"", ", ", &keys);

    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *upsert =
        db_prepare(db, err, "INSERT INTO \"%w\" (_rowid_) VALUES (0) ON CONFLICT (%s) DO NOTHING",
                   destination->table->name, buffer_string(&keys));

    if (upsert || sqlite3_errcode(db) != SQLITE_ERROR)
        return upsert != NULL;
    return error_set(err, PAWL_STORAGE,
                     "the table has been changed so that pawl cannot write to it (%s). It needs "
                     "rowids, and %s as its primary key. Rebuild it so, or drop it and it is "
                     "collected again",
                     sqlite3_errmsg(db), buffer_string(&keys));
}

bool table_schema_inspect(sqlite3 *db, const struct destination *destination,
                          struct changed_column *changed, struct error *err)
{
    for (size_t i = 0; i < destination->columns.count && !changed->name; i++) {
        const struct stored_column *column = &destination->columns.of[i];

        if (column->kinds != 0 &&
            (!column->in_table || sqlite3_stricmp(column->declared_type,
                                                  columns_table_type(destination, i, false)) != 0))
            *changed = (struct changed_column){column->name, column->in_table};
    }
    return check_key_is_unique(db, destination, err);
}
