/* Brings cells that were stored while their column had no reading into line with the one that it
 * has now. Private to this folder. */
#pragma once

#include "store/destination.h"

struct rereading {
    struct destination *destination;
    bool markers_only; /* other cells stay as they are */
    uint16_t fields[FIELDS_CAPACITY];
    size_t count;
};

/* The kinds of staged cells that the column's new reading may change. */
unsigned reread_kinds(const struct stored_column *column);

/* Inside a transaction. Keeps the rows' hashes right, and adds to each column's staged_kinds. Does
 * nothing if there are no fields. */
MUST_USE bool reread_table(sqlite3 *db, const struct rereading *rereading, const char *table,
                           struct error *err);
