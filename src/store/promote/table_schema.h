/* Gives a table the columns that the destination calls for. Private to the store. */
#pragma once

#include "base/log.h"
#include "store/destination.h"

enum table_role {
    ROLE_STAGING, /* only the key has a type, so that nothing is bent before the types are known */
    ROLE_TABLE,
    ROLE_HISTORY, /* with no primary key, and with the columns that say when a version held */
};

/* Inside a transaction: creates the table, or adds and widens columns, keeping whatever users have
 * added to it or built on it. */
MUST_USE bool table_schema_apply(sqlite3 *db, const struct destination *destination,
                                 const char *table, enum table_role role, struct error *err);

/* Inside a transaction: creates the job's indexes, and drops those that it no longer lists. */
MUST_USE bool table_schema_indexes(sqlite3 *db, const struct destination *destination,
                                   const struct log *log, struct error *err);

/* A column of pawl's that is not as the last promotion left it. */
struct changed_column {
    const char *name; /* NULL if there is none */
    bool retyped;     /* it is there, but with another type */
};

/* Finds the first one. Fails if someone has rebuilt the table without its key. */
MUST_USE bool table_schema_inspect(sqlite3 *db, const struct destination *destination,
                                   struct changed_column *changed, struct error *err);
