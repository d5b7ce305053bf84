/* SQLite calls with pawl's errors. Formats are sqlite3_mprintf's: %Q quotes a string, and "%w" a
 * name. Private to the store. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/value.h"

#include <sqlite3.h>

DEFINE_AUTO(sqlite3_stmt, sqlite3_finalize)

/* Has the connection wait up to 30 seconds for another's lock. If cancel, which may be NULL, ends
 * the wait, the statement fails with PAWL_PAUSED. */
void db_wait_while_busy(sqlite3 *db, const struct pawl_cancel *cancel);

/* Describes the connection's latest failure in err. */
void db_explain(sqlite3 *db, struct error *err);
#define db_fail(db, err) (db_explain(db, err), error_false())

/* Whether that failure was a constraint's or a trigger's refusal. */
bool db_was_refused(sqlite3 *db);

/* Adds formatted SQL. */
void db_format(struct buffer *sql, const char *format, ...);

/* Runs one or more statements. */
MUST_USE bool db_run(sqlite3 *db, struct error *err, const char *format, ...);

/* The first value of a query; 0 if that is null or there is no row. */
MUST_USE bool db_integer(sqlite3 *db, int64_t *value, struct error *err, const char *format, ...);

/* Whether the database has a table, view or index of that name. */
MUST_USE bool db_has_object(sqlite3 *db, const char *name, bool *exists, struct error *err);

/* NULL on failure. */
MUST_USE sqlite3_stmt *db_prepare(sqlite3 *db, struct error *err, const char *format, ...);

/* Whether there is another row. After the last one, db_finish says if that was a failure. */
bool db_next(sqlite3_stmt *statement);

/* Readies the statement for its next use, and reports how this one went. */
MUST_USE bool db_finish(sqlite3_stmt *statement, struct error *err);

/* Adds the first value of each row as text, and finalizes query. Fails if that is NULL. */
MUST_USE bool db_collect(sqlite3_stmt *query, struct buffer *out, struct error *err);

/* Runs a statement that gives no rows. */
MUST_USE bool db_step(sqlite3_stmt *statement, struct error *err);

/* These borrow the text until the statement has run. NULL binds null. */
void db_bind_text(sqlite3_stmt *statement, int parameter, struct text text);
void db_bind_string(sqlite3_stmt *statement, int parameter, const char *string);

/* Borrowed until the next step. No data for null. */
struct text db_text(sqlite3_stmt *statement, int column);

/* A copy in arena; NULL for null. */
const char *db_copy_string(struct arena *arena, sqlite3_stmt *statement, int column);

/* Null, a number, or else a string of the column's bytes, which need not be UTF-8. */
struct value *db_value(sqlite3_stmt *statement, int column, struct arena *arena);

/* Declare as AUTO(txn_rollback_if_open) struct txn txn = {0}. */
struct txn {
    sqlite3 *db;
};

MUST_USE bool txn_begin(struct txn *txn, sqlite3 *db, struct error *err);
MUST_USE bool txn_commit(struct txn *txn, struct error *err);
void txn_rollback_if_open(struct txn *txn);
