/* Asks SQLite what a query reads, without running it. */
#include "store/private.h"

#include <strings.h>

struct inquiry {
    void (*visit)(void *context, const char *name);
    void *context;
};

/* Some pragmas take effect as soon as they are prepared, so only a query is let through. */
static int note_read(void *context, int action, const char *name, const char *column,
                     const char *database, const char *view)
{
    const struct inquiry *inquiry = context;

    (void)column, (void)database, (void)view;
    if (action == SQLITE_READ && strcasecmp(name, "json_each") != 0 &&
        strcasecmp(name, "json_tree") != 0)
        inquiry->visit(inquiry->context, name);
    return action == SQLITE_PRAGMA ? SQLITE_DENY : SQLITE_OK;
}

bool store_visit_reads(struct store *store, const char *sql,
                       void (*visit)(void *context, const char *name), void *context)
{
    struct error unused;

    if (!writer_drain(store->writer, &unused))
        return false;
    sqlite3_set_authorizer(store->db, note_read, &(struct inquiry){visit, context});

    AUTO(sqlite3_finalize_at) sqlite3_stmt *query = db_prepare(store->db, &unused, "%s", sql);

    sqlite3_set_authorizer(store->db, NULL, NULL);
    return query != NULL;
}
