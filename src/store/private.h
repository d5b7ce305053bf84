/* What the store's files share. */
#pragma once

#include "store/db.h"
#include "store/stage/columns.h"
#include "store/stage/writer.h"
#include "store/state/cursor_file.h"

/* In staging, _round and _fetched_at say what a row is. One that is the same as the table's, and
 * one that is to be deleted, hold only their key. */
#define STAGED_CHANGE "s._round IS NOT NULL"
#define STAGED_UNCHANGED "s._fetched_at IS NULL"
#define STAGED_DELETION "s._round IS NULL AND s._fetched_at IS NOT NULL"

/* Used by the engine's thread alone, while it fills a page. */
struct page_builder {
    struct page *page;
    const struct walk_state *walk;
    const struct secrets *secrets; /* NULL if there are none */
    bool sliced, scrubbed;
    bool inexact;                    /* the row's cells do not hold all of the record */
    size_t cell_of[FIELDS_CAPACITY]; /* where each field's latest cell is, or was */
    uint16_t field_after[FIELDS_CAPACITY], last_field; /* as they last came in a record */
    struct buffer json, scrubbed_text;
};

/* The open table. */
struct collection {
    const struct table *table;
    char *staging_name, *history_name;
    int64_t round;       /* the one being collected */
    bool exists;         /* the table has been promoted */
    bool has_items;      /* its rows say which for_each item they came from, in _item */
    int64_t stale_round; /* rows up to this round never count as unchanged */
    struct fields fields;
    struct columns columns;
    struct page_builder builder;
    struct staging *staging;
    sqlite3_stmt *add_walk, *find_mark, *find_cursor;
    int64_t walks_added;
    int64_t repeats; /* records of this run whose key was already staged */
};

struct store {
    struct store_options options;
    sqlite3 *db;
    struct writer *writer;
    struct cursor_file *cursor_file;
    struct collection *collection;
    int64_t run_id;
    sqlite3_stmt *update_run;
    int wal_frames; /* after the last commit */
};

/* store.c: while on, cancellation ends a long statement with PAWL_PAUSED. */
void store_set_interruptible(struct store *store, bool on);

/* store.c: the database's format, 0 if pawl has not used it yet. Refuses one that is not known. */
MUST_USE bool store_read_format(sqlite3 *db, int64_t *format, struct error *err);

/* store.c: the URI that opens path, with query (such as "?mode=ro") added. The caller frees it. */
char *store_uri(const char *path, const char *query);

/* runs.c */
MUST_USE bool runs_update(struct store *store, const struct pawl_counts *counts, struct error *err);

/* tables.c: whether the database has a table, view or index of that name. */
MUST_USE bool tables_exists(sqlite3 *db, const char *name, bool *exists, struct error *err);

/* tables.c: fails if it has, since that would be the user's own. */
MUST_USE bool tables_check_free(sqlite3 *db, const char *name, struct error *err);

/* tables.c: the same for all that the job needs, in a database that pawl has not used yet. */
MUST_USE bool tables_check_job_fits(sqlite3 *db, const struct pawl_job *job, struct error *err);

/* tables.c: records the open table, discards what a change to it or to the job has outdated, and
 * tells the collection which round is next. */
MUST_USE bool tables_register(struct store *store, struct error *err);

/* round.c: inside a transaction, removes all of the table's unfinished round. */
MUST_USE bool round_forget(sqlite3 *db, const char *table, struct error *err);

/* round.c: brings the open table's entry in the cursor file up to date with the database. */
MUST_USE bool round_write_cursor_file(struct store *store, struct error *err);

/* staging.c: reads what it keeps in memory from the database, as is needed after anything but a
 * page has changed the round, and after a rollback. */
MUST_USE bool staging_load(struct store *store, struct error *err);
void staging_free(struct staging *staging);

/* staging.c: the writer's work, inside its transaction. Committing also writes the cursor file. */
MUST_USE bool staging_add(struct store *store, const struct page *page, struct error *err);
MUST_USE bool staging_commit(struct store *store, struct txn *txn, struct error *err);
