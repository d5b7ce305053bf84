/* Changes columns' declared types, for which SQLite has no ALTER TABLE. Private to the store. */
#pragma once

#include "store/db.h"

/* All zero is no change. */
struct retype {
    struct type_change *changes;
    size_t count;
    bool rebuild;
};

void retype_done(struct retype *retype);

/* Call in order of position. Unless converts is set, the column's values must all suit the new
 * type as they are. allows_null removes a NOT NULL that follows the type. Borrows to. */
void retype_add(struct retype *retype, int position, const char *from, const char *to,
                bool converts, bool allows_null);

/* Inside a transaction. Keeps the table's other columns, constraints, rowids, indexes and
 * triggers, and the views that use it. */
MUST_USE bool retype_apply(sqlite3 *db, const char *table, const struct retype *retype,
                           struct error *err);
