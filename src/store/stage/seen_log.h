/* _pawl_seen_log: what _pawl_seen would hold, packed a page to a row. Most rounds never have a key
 * twice, and never withdraw a walk, so they need not pay for an index of all their keys. The first
 * thing that does need it moves the log into _pawl_seen, and that round then logs no more. Private
 * to this folder. */
#pragma once

#include "store/private.h"

/* ?2 is the walk, ?3 its pass, ?4 whether there are other walks, ?5 the key, ?6 the record's hash
 * and ?7 its version. */
#define SEEN_INSERT "INSERT OR IGNORE INTO _pawl_seen VALUES (?1, ?2, ?5, ?3, ?6, ?7, ?4)"

/* Adds the row's entry to those of its page. */
void seen_log_add(const struct page *page, const struct row *row, struct buffer *entries);

/* Writes entries, and empties them. */
MUST_USE bool seen_log_save(const struct page *page, struct buffer *entries, struct error *err);

MUST_USE bool seen_log_is_closed(struct store_round *round, bool *closed, struct error *err);

/* Moves it into _pawl_seen. */
MUST_USE bool seen_log_close(struct store_round *round, struct error *err);
