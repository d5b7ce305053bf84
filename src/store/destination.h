/* A table that a round's rows go to, with its staging and its history. Private to the store.
 *
 * Fields, columns, the schema and the movement of rows are all about a destination, and know
 * nothing of walks. So a round can fill several, and promote them in its one transaction. */
#pragma once

#include "store/stage/columns.h"

/* In staging, _round and _fetched_at say what a row is. One that is the same as the table's, and
 * one that is to be deleted, hold only their key. */
#define STAGED_CHANGE "s._round IS NOT NULL"
#define STAGED_UNCHANGED "s._fetched_at IS NULL"
#define STAGED_DELETION "s._round IS NULL AND s._fetched_at IS NOT NULL"

struct destination {
    const struct table *table;
    char *staging_name, *history_name;
    int64_t round;       /* the number of the one being collected */
    bool exists;         /* the table has been promoted */
    bool has_items;      /* its rows say which for_each item they came from, in _item */
    int64_t stale_round; /* rows up to this round never count as unchanged */
    struct fields fields;
    struct columns columns;
};

/* destination starts as all zero. */
void destination_init(struct destination *destination, const struct table *table);
void destination_done(struct destination *destination);

/* Whether its rows belong to items, which _pawl_claims then names. */
bool destination_has_owners(const struct destination *destination);

/* Adds SQL which says that the row called alias has key, an expression for a key of keys.h. */
void destination_add_key_match(const struct destination *destination, const char *alias,
                               const char *key, struct buffer *sql);

/* The field of a root that holds the hash of the list in which its descendant's rows lie. */
size_t destination_list_field(const struct destination *root, const struct table *descendant);
