#include "store/format.h"

#include "store/keys.h"

static const char FORMAT_1[] = {
#include "1.sql.inc"
    0};
static const char FORMAT_2[] = {
#include "2.sql.inc"
    0};

/* The SQL that leads to each format from the one before. */
static const char *const MIGRATIONS[FORMAT_NEWEST] = {FORMAT_1, FORMAT_2};

/* A database that was restored from a dump has no user_version. */
static bool read_from_tables(sqlite3 *db, int64_t *format, struct error *err)
{
    bool says = false;

    *format = 1;
    return db_has_object(db, "_pawl_format", &says, err) &&
           (!says || db_integer(db, format, err, "SELECT version FROM _pawl_format"));
}

bool format_read(sqlite3 *db, int64_t *format, struct error *err)
{
    bool ours = false;

    if (!db_integer(db, format, err, "PRAGMA user_version") ||
        !db_has_object(db, "_pawl_tables", &ours, err) ||
        (ours && *format == 0 && !read_from_tables(db, format, err)))
        return false;
    if (*format > FORMAT_NEWEST)
        return error_set(err, PAWL_STORAGE,
                         "its format is %lld, and this pawl knows formats up to %d. Upgrade pawl, "
                         "or name another file with --db",
                         (long long)*format, FORMAT_NEWEST);
    if (ours ? *format < 1 : *format != 0)
        return error_set(err, PAWL_STORAGE,
                         "another program has set its user_version, which pawl uses for its "
                         "format. Name another file with --db");
    return true;
}

/* A migration puts in follow_up the statements that it has to write for each collected table. */
static bool take_step(sqlite3 *db, const char *migration, struct error *err)
{
    AUTO(buffer_done) struct buffer follow_up = {0};

    return db_run(db, err, "CREATE TEMP TABLE follow_up (sql); %s", migration) &&
           db_collect(db_prepare(db, err, "SELECT sql || ';' FROM temp.follow_up ORDER BY rowid"),
                      &follow_up, err) &&
           db_run(db, err, "%s DROP TABLE temp.follow_up", buffer_string(&follow_up));
}

bool format_migrate(sqlite3 *db, int64_t from, int64_t to, struct error *err)
{
    AUTO(txn_rollback_if_open) struct txn txn = {0};
    int64_t stamped = 0;

    if (!db_integer(db, &stamped, err, "PRAGMA user_version"))
        return false;
    if (stamped == to)
        return true;
    if (!txn_begin(&txn, db, err))
        return false;
    for (int64_t format = MAX(from, 0); format < MIN(to, FORMAT_NEWEST); format++) {
        if (!take_step(db, MIGRATIONS[format], err))
            return false;
    }
    return (to == 1 ||
            db_run(db, err, "DELETE FROM _pawl_format; INSERT INTO _pawl_format VALUES (%lld)",
                   to)) &&
           db_run(db, err, "PRAGMA user_version = %lld", to) && txn_commit(&txn, err);
}

static bool copy_table(sqlite3 *db, sqlite3 *copy, const char *name, struct error *err)
{
    AUTO(buffer_done) struct buffer values = {0};
    AUTO(sqlite3_finalize_at) sqlite3_stmt *query = db_prepare(db, err, "SELECT * FROM %s", name);

    if (!query)
        return false;
    for (int i = 0; i < sqlite3_column_count(query); i++)
        buffer_add_string(&values, i > 0 ? ", ?" : "?");

    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *insert = db_prepare(copy, err, "INSERT INTO %s VALUES (%s)", name, values.data);

    while (insert && db_next(query)) {
        for (int i = 0; i < sqlite3_column_count(query); i++)
            sqlite3_bind_value(insert, i + 1, sqlite3_column_value(query, i));
        if (!db_step(insert, err))
            return false;
    }
    return insert && db_finish(query, err);
}

bool format_copy_as_newest(sqlite3 *db, int64_t format, sqlite3 **copy, struct error *err)
{
    AUTO(buffer_done) struct buffer names = {0};

    if (sqlite3_open(":memory:", copy) != SQLITE_OK)
        return db_fail(*copy, err);
    if (!keys_add_functions(*copy, err) || !format_migrate(*copy, 0, format, err) ||
        !db_collect(db_prepare(*copy, err,
                               "SELECT name || ' ' FROM sqlite_schema WHERE type = 'table'"
                               " AND name NOT IN ('_pawl_rejects', '_pawl_seen')"),
                    &names, err))
        return false;
    for (char *rest = names.data; rest && *rest;) {
        if (!copy_table(db, *copy, strsep(&rest, " "), err))
            return false;
    }
    return format_migrate(*copy, format, FORMAT_NEWEST, err);
}
