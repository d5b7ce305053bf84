#include "store/db.h"

#include "base/clock.h"
#include "base/memory.h"

#include <errno.h>

enum { BUSY_SECONDS = 30, BUSY_POLLS_A_SECOND = 100 };

/* About this thread's latest wait. SQLite reports only that the database was locked. */
static _Thread_local bool wait_was_cancelled;

static int wait_a_moment(void *cancel, int attempts)
{
    wait_was_cancelled = !clock_sleep(1.0 / BUSY_POLLS_A_SECOND, cancel);
    return !wait_was_cancelled && attempts < BUSY_SECONDS * BUSY_POLLS_A_SECOND;
}

void db_wait_while_busy(sqlite3 *db, const struct pawl_cancel *cancel)
{
    sqlite3_busy_handler(db, wait_a_moment, (void *)cancel);
}

static const char *advice(int code)
{
    switch (code) {
    case SQLITE_FULL:
        return ". Nothing is lost: free some space and run again";
    case SQLITE_IOERR:
        return ". Check the disk and its free space, then run again";
    case SQLITE_BUSY:
        return ". Another program is writing to it; close that and run again";
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
        return ". Check the permissions of the file and its folder, and the disk's free space";
    case SQLITE_NOTADB:
    case SQLITE_CORRUPT:
        return ". Restore a backup, or name another file with --db";
    case SQLITE_CONSTRAINT:
        return ". An index or trigger that was added to the table refuses it";
    default:
        return "";
    }
}

/* SQLite calls a database malformed when it could not be read, which is no reason to replace it. */
static bool read_has_failed(sqlite3 *db)
{
    sqlite3_file *wal = NULL;
    int in_main = 0;
    int in_wal = 0;

    sqlite3_file_control(db, "main", SQLITE_FCNTL_LAST_ERRNO, &in_main);
    sqlite3_file_control(db, "main", SQLITE_FCNTL_JOURNAL_POINTER, &wal);
    if (wal && wal->pMethods)
        wal->pMethods->xFileControl(wal, SQLITE_FCNTL_LAST_ERRNO, &in_wal);
    return in_main == EIO || in_wal == EIO;
}

/* What the system said, or 0. After failing to create a file SQLite tries to read it, and keeps
 * only that it is not there. */
static int system_cause(sqlite3 *db, int code)
{
    int cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(db) : 0;

    return cause == ENOENT ? 0 : cause;
}

void db_explain(sqlite3 *db, struct error *err)
{
    int code = sqlite3_errcode(db) & 0xFF;
    int cause = system_cause(db, code);

    if (code == SQLITE_INTERRUPT || (code == SQLITE_BUSY && wait_was_cancelled))
        error_format(err, PAWL_PAUSED, "stopped on request");
    else if (code == SQLITE_NOMEM)
        error_format(err, PAWL_NO_MEMORY, "out of memory");
    else if (code == SQLITE_CORRUPT && read_has_failed(db))
        error_format(err, PAWL_STORAGE, "database: cannot read it: %s%s", strerror(EIO),
                     advice(SQLITE_IOERR));
    else
        error_format(err, PAWL_STORAGE, "database: %s%s%s%s", sqlite3_errmsg(db), cause ? ": " : "",
                     cause ? strerror(cause) : "", advice(code));
}

bool db_was_refused(sqlite3 *db)
{
    return (sqlite3_errcode(db) & 0xFF) == SQLITE_CONSTRAINT;
}

DEFINE_AUTO(char, sqlite3_free)

/* The SQL that a variadic function's own arguments make. */
#define FORMAT_SQL(format) \
    ({ \
        va_list args_; \
        va_start(args_, format); \
        char *sql_ = sqlite3_vmprintf(format, args_); \
        va_end(args_); \
        (char *)memory_check(sql_); \
    })

void db_format(struct buffer *sql, const char *format, ...)
{
    AUTO(sqlite3_free_at) char *part = FORMAT_SQL(format);

    buffer_add_string(sql, part);
}

bool db_run(sqlite3 *db, struct error *err, const char *format, ...)
{
    AUTO(sqlite3_free_at) char *sql = FORMAT_SQL(format);

    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK || db_fail(db, err);
}

sqlite3_stmt *db_prepare(sqlite3 *db, struct error *err, const char *format, ...)
{
    AUTO(sqlite3_free_at) char *sql = FORMAT_SQL(format);
    sqlite3_stmt *statement = NULL;

    if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK)
        db_explain(db, err);
    return statement;
}

bool db_integer(sqlite3 *db, int64_t *value, struct error *err, const char *format, ...)
{
    AUTO(sqlite3_free_at) char *sql = FORMAT_SQL(format);
    AUTO(sqlite3_finalize_at) sqlite3_stmt *query = db_prepare(db, err, "%s", sql);

    if (!query)
        return false;
    *value = db_next(query) ? sqlite3_column_int64(query, 0) : 0;
    return db_finish(query, err);
}

bool db_next(sqlite3_stmt *statement)
{
    return sqlite3_step(statement) == SQLITE_ROW;
}

bool db_finish(sqlite3_stmt *statement, struct error *err)
{
    return sqlite3_reset(statement) == SQLITE_OK || db_fail(sqlite3_db_handle(statement), err);
}

bool db_collect(sqlite3_stmt *query, struct buffer *out, struct error *err)
{
    while (query && db_next(query))
        buffer_add(out, db_text(query, 0));

    bool finished = query && db_finish(query, err);

    sqlite3_finalize(query);
    return finished;
}

bool db_has_object(sqlite3 *db, const char *name, bool *exists, struct error *err)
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

bool db_step(sqlite3_stmt *statement, struct error *err)
{
    sqlite3_step(statement);
    return db_finish(statement, err);
}

void db_bind_text(sqlite3_stmt *statement, int parameter, struct text text)
{
    sqlite3_bind_text(statement, parameter, text.data, (int)text.length, SQLITE_STATIC);
}

void db_bind_string(sqlite3_stmt *statement, int parameter, const char *string)
{
    sqlite3_bind_text(statement, parameter, string, -1, SQLITE_STATIC);
}

struct text db_text(sqlite3_stmt *statement, int column)
{
    if (sqlite3_column_type(statement, column) == SQLITE_NULL)
        return (struct text){0};

    const char *data = memory_check((void *)sqlite3_column_text(statement, column));

    return (struct text){data, (size_t)sqlite3_column_bytes(statement, column)};
}

const char *db_copy_string(struct arena *arena, sqlite3_stmt *statement, int column)
{
    struct text text = db_text(statement, column);

    return text.data ? arena_copy(arena, text).data : NULL;
}

struct value *db_value(sqlite3_stmt *statement, int column, struct arena *arena)
{
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL:
        return value_new(arena, VALUE_NULL);
    case SQLITE_INTEGER:
        return value_integer(arena, sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT:
        return value_real(arena, sqlite3_column_double(statement, column));
    default:
        return value_string(arena, db_text(statement, column));
    }
}

bool txn_begin(struct txn *txn, sqlite3 *db, struct error *err)
{
    txn->db = db;
    return db_run(db, err, "BEGIN IMMEDIATE");
}

bool txn_commit(struct txn *txn, struct error *err)
{
    return db_run(txn->db, err, "COMMIT");
}

void txn_rollback_if_open(struct txn *txn)
{
    /* After some failures SQLite has rolled back by itself. */
    if (!txn->db || sqlite3_get_autocommit(txn->db))
        return;
    sqlite3_exec(txn->db, "ROLLBACK", NULL, NULL, NULL);

    /* Only a lack of memory can keep that from ending the transaction. */
    if (!sqlite3_get_autocommit(txn->db))
        memory_exhausted();
}
