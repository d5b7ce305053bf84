/* A reader's insides. Private to the store. */
#pragma once

#include "store/private.h"
#include "store/read/reader.h"

struct store_reader {
    sqlite3 *db;
    sqlite3 *migrated; /* pawl's own tables in the newest format; NULL until they are needed */
    int64_t format;
    char *path, *wal_path, *uri;
    bool unguarded; /* read without SQLite's locks */
    bool locked;    /* by a run */
};

/* db_finish, which also fails if what was read cannot be trusted. */
MUST_USE bool reader_finish(const struct store_reader *reader, sqlite3_stmt *query,
                            struct error *err);
