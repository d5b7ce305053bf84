/* _pawl_tables: which tables are pawl's, and whether the job still means the same by them. Private
 * to the store. */
#pragma once

#include "store/private.h"

/* Fails if the database has a table, view or index of that name, which would be the user's own. */
MUST_USE bool tables_check_free(sqlite3 *db, const char *name, struct error *err);

/* The same for all that the job needs, in a database that pawl has not used yet. */
MUST_USE bool tables_check_job_fits(sqlite3 *db, const struct pawl_job *job, struct error *err);

/* Records the round's table and its descendants, discards what a change to them or to the job has
 * outdated, and fills in the rest of their destinations. */
MUST_USE bool tables_register(struct store_round *round, struct error *err);
