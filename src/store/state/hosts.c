/* Servers' waits and breakers, kept from run to run. */
#include "store/private.h"

/* What is known of a host goes stale; a wait is never longer than a day. */
enum { KEEP_SECONDS = 7 * 24 * 3600 };

bool store_load_hosts(struct store *store,
                      void (*visit)(void *context, const struct host_state *state), void *context,
                      struct error *err)
{
    if (!writer_drain(store->writer, err) ||
        !db_run(store->db, err,
                "DELETE FROM _pawl_hosts WHERE max(saved_at, open_until) < unixepoch() - %d",
                KEEP_SECONDS))
        return false;

    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *query = db_prepare(
        store->db, err,
        "SELECT origin, saved_at, wait_until, failures, open_until, pace FROM _pawl_hosts");

    while (query && db_next(query)) {
        visit(context, &(struct host_state){
                           .origin = db_text(query, 0).data,
                           .saved_at = sqlite3_column_double(query, 1),
                           .wait_until = sqlite3_column_double(query, 2),
                           .failures = sqlite3_column_int(query, 3),
                           .open_until = sqlite3_column_double(query, 4),
                           .pace = sqlite3_column_double(query, 5),
                       });
    }
    return query && db_finish(query, err);
}

bool store_save_host(struct store *store, const struct host_state *state, struct error *err)
{
    return writer_drain(store->writer, err) &&
           db_run(store->db, err,
                  "REPLACE INTO _pawl_hosts VALUES (%Q, %.6f, %.6f, %d, %.6f, %.9g)", state->origin,
                  state->saved_at, state->wait_until, state->failures, state->open_until,
                  state->pace);
}

bool store_reset_hosts(struct store *store, struct error *err)
{
    return writer_drain(store->writer, err) && db_run(store->db, err, "DELETE FROM _pawl_hosts");
}
