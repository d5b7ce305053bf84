/* The log of runs in _pawl_runs. */
#include "base/instant.h"
#include "store/private.h"

enum { RUNS_KEPT = 1000 };

bool store_begin_run(struct store *store, const struct table *table, struct error *err)
{
    AUTO(txn_rollback_if_open) struct txn txn = {0};
    char now[INSTANT_ISO_SIZE];

    instant_iso(instant_now(), now);
    store->run_id = 0;

    /* This run holds the lock, so one that is still "running" is dead. */
    if (!writer_drain(store->writer, err) || !txn_begin(&txn, store->db, err) ||
        !db_run(store->db, err,
                "UPDATE _pawl_runs SET outcome = 'killed' WHERE outcome = 'running'"
                " AND id = (SELECT max(id) FROM _pawl_runs);"
                "DELETE FROM _pawl_runs WHERE table_name = %Q AND id <= (SELECT id FROM _pawl_runs"
                " WHERE table_name = %Q ORDER BY id DESC LIMIT 1 OFFSET %d);"
                "INSERT INTO _pawl_runs (table_name, started_at) VALUES (%Q, %Q)",
                table->name, table->name, RUNS_KEPT - 1, table->name, now) ||
        !txn_commit(&txn, err))
        return false;
    store->run_id = sqlite3_last_insert_rowid(store->db);
    return true;
}

bool runs_update(struct store *store, const struct pawl_counts *counts, struct error *err)
{
    const int64_t values[] = {
        counts->pages,    counts->records, counts->requests,  counts->retries,
        counts->inserted, counts->updated, counts->unchanged, counts->deleted,
        counts->rejected, counts->skipped, store->run_id,
    };

    if (!store->update_run)
        store->update_run = db_prepare(
            store->db, err,
            "UPDATE _pawl_runs SET pages = ?, records = ?, requests = ?, retries = ?, inserted = ?,"
            " updated = ?, unchanged = ?, deleted = ?, rejected = ?, skipped = ? WHERE id = ?");
    if (!store->update_run)
        return false;
    for (size_t i = 0; i < COUNT_OF(values); i++)
        sqlite3_bind_int64(store->update_run, (int)i + 1, values[i]);
    return db_step(store->update_run, err);
}

bool store_end_run(struct store *store, const struct pawl_counts *counts, const char *outcome,
                   const struct error *problem, struct error *err)
{
    AUTO(txn_rollback_if_open) struct txn txn = {0};
    char now[INSTANT_ISO_SIZE];

    /* A writer that has failed is idle too, and its failure is worth recording if that can be. */
    if (!writer_drain(store->writer, err) && !problem)
        return false;
    instant_iso(instant_now(), now);
    return txn_begin(&txn, store->db, err) && runs_update(store, counts, err) &&
           db_run(store->db, err,
                  "UPDATE _pawl_runs SET ended_at = %Q, outcome = %Q, exit_code = %d, error = %Q"
                  " WHERE id = %lld",
                  now, outcome, problem ? problem->status : PAWL_OK,
                  problem ? problem->message : NULL, store->run_id) &&
           txn_commit(&txn, err);
}
