/* A page on its way into staging: begin it, add its records, then save or abandon it. One page is
 * under way at a time. A large one goes to the writer in slices, so memory stays flat, but is
 * still committed whole or not at all. */
#pragma once

#include "store/store.h"

/* What the engine found in a record. */
struct page_record {
    const struct value *const *columns; /* for each of the table's columns; NULL if absent */
    const struct value *fields, *whole;
    bool deleted;
    const char *rejected; /* the reason, if it has no key */
};

/* Borrows walk until the page is saved or abandoned. What is found of secrets in a value is
 * replaced by a placeholder. */
void store_begin_page(struct store *store, const struct walk_state *walk,
                      const struct secrets *secrets);

/* Copies the record, and gives a hash of its key. Fails if the writer has, or on cancellation. */
MUST_USE bool store_add_record(struct store *store, const struct page_record *record,
                               uint64_t *key_hash, struct error *err);

/* Queues the page with its walk's state as that is now, and returns once there was room. */
MUST_USE bool store_save_page(struct store *store, int64_t server_start,
                              const struct pawl_counts *counts, struct error *err);
void store_abandon_page(struct store *store);

/* Waits, for at most that long, until no more than one page is uncommitted. */
void store_catch_up(struct store *store, double seconds);

/* Fails if the writer has. Does not wait. */
MUST_USE bool store_check_writer(struct store *store, struct error *err);
