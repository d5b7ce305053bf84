/* Gives a table the columns that the collection calls for. Private to the store. */
#pragma once

#include "store/private.h"

enum table_role {
    ROLE_STAGING, /* only the key has a type, so that nothing is bent before the types are known */
    ROLE_TABLE,
    ROLE_HISTORY, /* with no primary key, and with the columns that say when a version held */
};

/* Inside a transaction: creates the table, or adds and widens columns, keeping whatever users have
 * added to it or built on it. */
MUST_USE bool table_schema_apply(sqlite3 *db, const struct collection *collection,
                                 const char *table, enum table_role role, struct error *err);

/* Inside a transaction: creates the job's indexes, and drops those that it no longer lists. */
MUST_USE bool table_schema_indexes(struct store *store, struct error *err);
