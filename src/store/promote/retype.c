/* These are the two procedures of "Making Other Kinds Of Table Schema Changes" in SQLite's manual:
 * editing the schema where no stored byte is affected, and rebuilding the table where one is. */
#include "store/promote/retype.h"

#include "base/memory.h"

struct type_change {
    int position;
    size_t old_length;
    const char *type;
    bool allows_null;
};

static const char SPACES[] = " \t\r\n\f";

void retype_done(struct retype *retype)
{
    free(retype->changes);
}

void retype_add(struct retype *retype, int position, const char *from, const char *to,
                bool converts, bool allows_null)
{
    retype->changes = memory_resize(retype->changes, retype->count + 1, sizeof(struct type_change));
    retype->changes[retype->count++] =
        (struct type_change){position, strlen(from), to, allows_null};

    /* A REAL column stores 2.0 as 2, and relies on its type to give it back. */
    retype->rebuild |= converts || (sqlite3_stricmp(from, "REAL") == 0 && !*to);
}

static const char *past(const char *sql, const char *closer)
{
    const char *found = strstr(sql, closer);

    return found ? found + strlen(closer) : sql + strlen(sql);
}

/* Past a quoted name or string, a comment, a word, or else one character. */
static const char *skip_token(const char *sql)
{
    if (*sql == '[')
        return past(sql, "]");
    if (strncmp(sql, "--", 2) == 0)
        return past(sql, "\n");
    if (strncmp(sql, "/*", 2) == 0)
        return past(sql + 2, "*/");
    if (!strchr("\"'`", *sql))
        return sql + MAX(strcspn(sql, " \t\r\n\f,()[\"'`-/"), 1);

    const char quote[] = {*sql, '\0'};

    while (*sql == quote[0])
        sql = past(sql + 1, quote);
    return sql;
}

static bool is_blank(const char *token)
{
    return strchr(SPACES, *token) || strncmp(token, "--", 2) == 0 || strncmp(token, "/*", 2) == 0;
}

/* Copies a CREATE TABLE statement with the types changed. */
static void edit_definition(const char *sql, const struct retype *retype, struct buffer *out)
{
    const struct type_change *change = retype->changes;
    int depth = 0;
    int position = -1;
    bool expect_name = false;

    while (*sql) {
        const char *end = skip_token(sql);
        bool is_name = expect_name && !is_blank(sql);

        depth += (*sql == '(') - (*sql == ')');
        expect_name = (expect_name && !is_name) || (depth == 1 && (*sql == '(' || *sql == ','));
        position += is_name;
        buffer_add(out, (struct text){sql, (size_t)(end - sql)});
        sql = end;
        if (!is_name || change == retype->changes + retype->count || change->position != position)
            continue;
        while (change->old_length > 0 && *sql && is_blank(sql))
            sql = skip_token(sql);
        sql += strnlen(sql, change->old_length);
        if (change->allows_null && text_starts(text_of(sql), " NOT NULL"))
            sql += strlen(" NOT NULL");
        buffer_printf(out, "%s%s", *change->type ? " " : "", change->type);
        change++;
    }
}

static bool edit_in_place(sqlite3 *db, const char *table, const char *definition, struct error *err)
{
    int64_t version = 0;
    int64_t has_users_index = 0;

    /* The values are the same, but a partial or expression index may now compare them otherwise. */
    return db_integer(db, &version, err, "PRAGMA schema_version") &&
           db_run(db, err,
                  "PRAGMA writable_schema = ON;"
                  "UPDATE sqlite_schema SET sql = %Q WHERE type = 'table' AND name = %Q COLLATE "
                  "NOCASE;"
                  "PRAGMA schema_version = %lld;"
                  "PRAGMA writable_schema = RESET",
                  definition, table, version + 1) &&
           db_integer(db, &has_users_index, err,
                      "SELECT 1 FROM pragma_index_list(%Q, 'main')"
                      " WHERE origin = 'c' AND name NOT GLOB '_pawl_*'",
                      table) &&
           (!has_users_index || db_run(db, err, "REINDEX main.\"%w\"", table));
}

/* The manual warns against renaming the old table first, since views and foreign keys would follow
 * it. They do not on this connection, which has legacy_alter_table on and foreign_keys off. */
static bool rebuild(sqlite3 *db, const char *table, const char *definition, struct error *err)
{
    AUTO(buffer_done) struct buffer columns = {0};
    AUTO(buffer_done) struct buffer dependents = {0};

    return db_collect(
               db_prepare(db, err,
                          "SELECT printf(', \"%%w\"', name) FROM pragma_table_info(%Q, 'main')",
                          table),
               &columns, err) &&
           db_collect(
               db_prepare(db, err,
                          "SELECT sql || char(10) || ';' FROM sqlite_schema WHERE tbl_name = %Q"
                          " COLLATE NOCASE AND type IN ('index', 'trigger') AND sql NOT NULL",
                          table),
               &dependents, err) &&
           db_run(db, err,
                  "ALTER TABLE \"%w\" RENAME TO _pawl_rebuild;"
                  "%s;"
                  "INSERT INTO \"%w\" (_rowid_%s) SELECT _rowid_%s FROM _pawl_rebuild;"
                  "DROP TABLE _pawl_rebuild;"
                  "%s",
                  table, definition, table, columns.data, columns.data, buffer_string(&dependents));
}

bool retype_apply(sqlite3 *db, const char *table, const struct retype *retype, struct error *err)
{
    AUTO(buffer_done) struct buffer old = {0};
    AUTO(buffer_done) struct buffer edited = {0};

    if (retype->count == 0)
        return true;
    if (!db_collect(db_prepare(db, err,
                               "SELECT sql FROM sqlite_schema WHERE type = 'table' AND name = %Q"
                               " COLLATE NOCASE",
                               table),
                    &old, err))
        return false;
    edit_definition(buffer_string(&old), retype, &edited);
    return retype->rebuild ? rebuild(db, table, buffer_string(&edited), err)
                           : edit_in_place(db, table, buffer_string(&edited), err);
}
