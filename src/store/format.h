/* The versions of pawl's own tables, and the way from each to the next. Private to the store. */
#pragma once

#include "store/db.h"

enum { FORMAT_NEWEST = 2 };

/* The database's format; 0 if pawl has not used it yet. Refuses one that is not known. */
MUST_USE bool format_read(sqlite3 *db, int64_t *format, struct error *err);

/* Takes the database from one format to a later one, in one transaction. */
MUST_USE bool format_migrate(sqlite3 *db, int64_t from, int64_t to, struct error *err);

/* For a reader, which may not migrate: a database in memory that holds pawl's own tables from db,
 * in the newest format. The caller closes *copy, even after a failure. */
MUST_USE bool format_copy_as_newest(sqlite3 *db, int64_t format, sqlite3 **copy, struct error *err);
