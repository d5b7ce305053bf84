/* The database: the only layer that knows SQLite.
 *
 * Invariants, which hold after any crash:
 *  1. A page's rows and its walk's new position are committed together or not at all.
 *  2. Only store_promote changes a collected table, its history or its marks, in one transaction.
 *  3. The cursor file is written after the commit that it describes, and is believed only where a
 *     person has changed it.
 *
 * One thread calls these functions. Pages are staged by a writer thread; every call that is not
 * about pages first waits for it to go idle, so the one connection never has two users. */
#pragma once

#include "base/host_state.h"
#include "base/log.h"
#include "job/job.h"

/* The run lock: one writer for each database. The kernel releases it when the process ends. */
struct store_lock;

/* NULL on failure: PAWL_PAUSED if another run holds it. */
MUST_USE struct store_lock *store_lock(const char *database, struct error *err);
void store_unlock(struct store_lock *lock);
DEFINE_AUTO(struct store_lock, store_unlock)

/* Whether lock, which may be NULL, is that database's, by whatever path it is named. */
bool store_lock_covers(const struct store_lock *lock, const char *database);

/* Whether some run holds the lock. Needs only read access, and disturbs nothing. */
bool store_is_locked(const char *database);

/* Spares SQLite a lock around each allocation. It affects the whole process, so it is for a program
 * to call, before all else, and not for the library. */
void store_tune_process(void);

struct store;

struct store_options {
    const char *path;
    const struct pawl_job *job;
    const struct log *log;
    const struct pawl_cancel *cancel;
    bool scratch; /* work in memory, and only read the database at path, if there is one */
};

/* The caller holds the lock, unless it is scratch. Creates the database if need be, and refuses
 * one of another format. Borrows what options point to. NULL on failure. */
MUST_USE struct store *store_open(const struct store_options *options, struct error *err);
void store_close(struct store *store);
DEFINE_AUTO(struct store, store_close)

/* Call before opening a table. Fails with PAWL_BAD_CONFIG if the file does not parse. */
MUST_USE bool store_load_cursor_file(struct store *store, struct error *err);

MUST_USE bool store_load_hosts(struct store *store,
                               void (*visit)(void *context, const struct host_state *state),
                               void *context, struct error *err);
MUST_USE bool store_save_host(struct store *store, const struct host_state *state,
                              struct error *err);

/* Forgets the table's unfinished round and marks; with drop, its rows and history too. */
MUST_USE bool store_reset_table(struct store *store, const struct table *table, bool drop,
                                struct error *err);
MUST_USE bool store_reset_hosts(struct store *store, struct error *err);

/* Whether the table, as it is now defined, was promoted by a run that was then killed or paused,
 * and its entry in the cursor file is untouched. With full, that run must have been --full too. */
MUST_USE bool store_is_ahead(struct store *store, const struct table *table, bool full, bool *ahead,
                             int64_t *rows, struct error *err);
MUST_USE bool store_clear_ahead(struct store *store, const struct table *table, struct error *err);

/* Runs: each table's part of a run has a row in _pawl_runs, which pages keep up to date. */

MUST_USE bool store_begin_run(struct store *store, const struct table *table, struct error *err);

/* problem, which is NULL on success, holds no secret. */
MUST_USE bool store_end_run(struct store *store, const struct pawl_counts *counts,
                            const char *outcome, const struct error *problem, struct error *err);

/* One table at a time is open; the rest of this file and page.h are about that one. */

struct round_state {
    bool open;
    bool edited; /* steered by the cursor file, so it deletes nothing and need not reach a total */
    bool marked; /* some walk starts from a mark */
    bool changed_only;                /* only_changed left items out */
    int64_t started_at, server_start; /* instants; the server's is 0 until a page gives it */
    int64_t walks, walks_ended;
    int64_t rows; /* in the table */
};

/* Discards what a change to the job has outdated, with a log line. Refuses a changed key, and
 * names that are taken by objects that pawl did not make. */
MUST_USE bool store_open_table(struct store *store, const struct table *table, struct error *err);

/* Waits for queued pages, and fails if any could not be saved. Harmless if none is open. */
MUST_USE bool store_close_table(struct store *store, struct error *err);

MUST_USE bool store_read_round(struct store *store, struct round_state *round, struct error *err);
MUST_USE bool store_discard_round(struct store *store, struct error *err);

enum walk_status { WALK_OPEN, WALK_DONE, WALK_SKIPPED };

/* A walk as it is saved; see _pawl_walks in schema/1.sql. The strings are JSON, or NULL. */
struct walk_state {
    int64_t id;
    const char *items, *each, *mark, *next_mark, *cursor;
    enum walk_status state;
    int64_t pages, received, page_size, total, least_total;
    bool shifted, rereading;
    int64_t keys, stale_pages; /* the writer counts these; pages need not */
};

/* What a person wrote in the cursor file for the open table; NULL if its entry is pawl's own.
 * It is an object, and is given until the next round is begun or steered. */
const struct value *store_cursor_edit(const struct store *store);

/* Begins a round in place of any unfinished one: all of it or none. list calls store_add_walk for
 * each walk, and may call store_list_items and store_find_mark. */
MUST_USE bool store_begin_round(struct store *store, int64_t started_at, bool edited,
                                bool (*list)(void *context, struct error *err), void *context,
                                struct error *err);

/* Takes items, each, mark and cursor from walk. */
MUST_USE bool store_add_walk(struct store *store, const struct walk_state *walk, struct error *err);

/* Visits the items of a for_each whose source is a table or SQL. name tells an item from the
 * others, in this round and later ones. With all, only_changed is ignored. */
typedef bool item_visitor(void *context, struct text name, const struct value *each,
                          struct error *err);
MUST_USE bool store_list_items(struct store *store, bool all, item_visitor *visit, void *context,
                               struct error *err);

/* *mark is NULL if the item has none. "" names the table as a whole. */
MUST_USE bool store_find_mark(struct store *store, struct text name, struct arena *arena,
                              const struct value **mark, struct error *err);

/* Reads up to *count open walks, in order, from the one with first_id on, and sets *count. */
MUST_USE bool store_open_walks(struct store *store, int64_t first_id, struct arena *arena,
                               struct walk_state *walks, size_t *count, struct error *err);

/* Sends a walk back to its first page, to start from mark. If it is the round's only walk, what it
 * staged is dropped. */
MUST_USE bool store_restart_walk(struct store *store, int64_t id, const char *mark,
                                 struct error *err);

/* Moves the round's only walk to cursor, keeping what is staged, and marks the round as edited. */
MUST_USE bool store_steer_walk(struct store *store, const char *cursor, struct error *err);

/* Opens for a second pass the finished walks that came up short or saw records shift. */
MUST_USE bool store_reread_walks(struct store *store, int64_t *count, struct error *err);

/* Finds the first finished walk with fewer keys than its total (its id is 0 if there is none),
 * and sends all such back to their start. */
MUST_USE bool store_reopen_short_walks(struct store *store, struct arena *arena,
                                       struct walk_state *first, struct error *err);

struct promotion {
    bool full, allow_shrink;
};

/* Promotes the round, durably, and fills in the promotion's counts. A round that would shrink
 * the table too far (PAWL_BAD_DATA), or whose items were all gone, is refused and discarded. */
MUST_USE bool store_promote(struct store *store, struct promotion promotion,
                            struct pawl_counts *counts, struct error *err);

/* Visits the first rows of a promoted table as objects, without pawl's own columns. */
MUST_USE bool store_sample_rows(struct store *store, int limit, item_visitor *visit, void *context,
                                struct error *err);
