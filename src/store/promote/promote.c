#include "base/file.h"
#include "base/memory.h"
#include "store/promote/promotion_private.h"
#include "store/promote/table_schema.h"
#include "store/stage/staging.h"

/* Its success is reported outward, so it has to survive a power cut. */
struct promotion *promotion_begin(struct store_round *round, struct error *err)
{
    if (!writer_drain(round->store->writer, err) ||
        !db_run(round->db, err, "PRAGMA synchronous = FULL"))
        return NULL;

    AUTO(promotion_free_at) struct promotion *promotion = memory_zeroed(sizeof(*promotion));
    const char *name = round->table->name;

    *promotion =
        (struct promotion){.round = round, .db = round->db, .destination = &round->destination};
    instant_iso(instant_now(), promotion->now);
    if (!txn_begin(&promotion->txn, round->db, err))
        return NULL;
    store_set_interruptible(round->store, true);
    if (!staging_load(round, err) ||
        !db_integer(round->db, &promotion->counts.before, err,
                    "SELECT rows FROM _pawl_tables WHERE name = %Q", name) ||
        !db_integer(round->db, &promotion->staged, err,
                    "SELECT staged FROM _pawl_rounds WHERE table_name = %Q", name) ||
        !db_run(round->db, err, "CREATE TEMP TABLE _pawl_doomed (id INTEGER PRIMARY KEY)") ||
        !apply_prepare(promotion, err) || !children_prepare(promotion, err) ||
        (round->table->mode == MODE_REPLACE && !claims_prepare(promotion, err)))
        return NULL;
    return TAKE(promotion);
}

void promotion_free(struct promotion *promotion)
{
    struct error harmless;

    store_set_interruptible(promotion->round->store, false);
    txn_rollback_if_open(&promotion->txn);
    (void)!db_run(promotion->db, &harmless, "PRAGMA synchronous = NORMAL");
    for (size_t i = 0; i < promotion->child_count; i++)
        buffer_done(&promotion->children[i].same_key);
    free(promotion->children);
    buffer_done(&promotion->same_key);
    free(promotion);
}

const struct promotion_counts *promotion_counts(const struct promotion *promotion)
{
    return &promotion->counts;
}

bool promotion_was_refused(const struct promotion *promotion)
{
    return promotion->refused;
}

static bool note_columns(struct promotion *promotion, struct error *err)
{
    const struct table *table = promotion->destination->table;

    for (size_t i = 0; i < promotion->child_count; i++) {
        if (!note_columns(&promotion->children[i], err))
            return false;
    }
    return db_run(promotion->db, err,
                  "UPDATE _pawl_columns SET kinds = kinds | (staged_kinds & ~%d)"
                  " WHERE table_name = %Q AND staged_kinds;"
                  "UPDATE _pawl_tables SET has_history = has_history OR %d WHERE name = %Q",
                  KIND_SEEN, table->name, table->history, table->name);
}

/* Makes the job's indexes, and records the round, for the table and each of its descendants. */
static bool note_promoted(struct promotion *promotion, struct error *err)
{
    const struct promotion_counts *counts = &promotion->counts;
    const struct destination *destination = promotion->destination;
    const struct store_round *round = promotion->round;

    for (size_t i = 0; i < promotion->child_count; i++) {
        if (!note_promoted(&promotion->children[i], err))
            return false;
    }
    return table_schema_indexes(round->db, destination, round->store->options.log, err) &&
           db_run(round->db, err,
                  "UPDATE _pawl_tables SET round = %lld, rows = %lld, promoted_at = %Q,"
                  " deleted_round = iif(%d, %lld, deleted_round), collected_at ="
                  " (SELECT started_at FROM _pawl_rounds WHERE table_name = %Q) WHERE name = %Q",
                  destination->round, counts->before + counts->inserted - counts->deleted,
                  promotion->now, counts->deleted > 0, destination->round, round->table->name,
                  destination->table->name);
}

static bool save_table(struct promotion *promotion, const struct table_record *record,
                       struct error *err)
{
    static const struct member members[] = {
        MEMBER(struct table_record, page_size),
        MEMBER(struct table_record, numbered),
        TIME_MEMBER(struct table_record, full_at),
        MEMBER(struct table_record, full_requests),
        MEMBER(struct table_record, full_records),
        MEMBER(struct table_record, requests_since_full),
        {0},
    };

    return note_columns(promotion, err) &&
           statements_write(&promotion->round->statements,
                            "UPDATE _pawl_tables SET (%s) = (%s), (parent_round, turn) ="
                            " (SELECT parent_round, scope FROM _pawl_rounds WHERE table_name = ?1)"
                            " WHERE name = ?1",
                            NULL, members, record, err);
}

static bool finish(struct promotion *promotion, struct error *err)
{
    struct store *store = promotion->round->store;

    if (!round_discard(promotion->round, err) ||
        !db_run(promotion->db, err,
                "DROP TABLE IF EXISTS temp._pawl_doomed; DROP TABLE IF EXISTS temp._pawl_complete;"
                "DROP TABLE IF EXISTS temp._pawl_claimant; DROP TABLE IF EXISTS temp._pawl_absent"))
        return false;
    store_set_interruptible(store, false);

    /* SQLite syncs the folder too, but ignores a failure, after which its files could vanish. */
    return txn_commit(&promotion->txn, err) &&
           (store->options.scratch ||
            file_sync_folder(sqlite3_db_filename(store->db, "main"), err)) &&
           round_write_cursor_file(promotion->round, err);
}

bool promotion_commit(struct promotion *promotion, const struct table_record *record,
                      const struct pawl_counts *counts, struct error *err)
{
    struct store_round *round = promotion->round;

    if (!note_promoted(promotion, err) || !save_table(promotion, record, err) ||
        !runs_update(round, counts, err) || !finish(promotion, err))
        return false;
    round->destination.exists = true;
    round->destination.round++;
    columns_share_readings(&round->destination);
    ROUND_FOR_EACH_CHILD(child, round) {
        child->destination.exists = true;
        child->destination.round++;
        columns_share_readings(&child->destination);
    }
    return true;
}

/* The table has gained the round's columns and perhaps a history, which pawl must know as its own.
 */
bool promotion_keep_evidence(struct promotion *promotion, struct error *err)
{
    return note_columns(promotion, err) && finish(promotion, err);
}
