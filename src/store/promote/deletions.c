#include "store/promote/deletions.h"

/* Whether a row's absence from the round can mean that it is gone. */
static bool saw_everything(const struct table *table, const struct finished_round *round)
{
    if (table->mode != MODE_REPLACE || round->edited)
        return false;

    /* A watermark that is past the last window leaves no walk to bear its mark. */
    if (table->incremental && (round->marked || round->walks == 0))
        return false;

    /* Which rows belong to a skipped batch is not known, as batches differ from round to round. */
    return round->skipped_walks == 0 || (table->for_each && table->for_each->batch == 0);
}

/* The rows that the round did not see, as "FROM … WHERE …". */
static void add_unseen(const struct collection *collection, const struct finished_round *round,
                       struct buffer *sql)
{
    const char *name = collection->table->name;

    db_format(sql, "FROM \"%w\" t WHERE NOT EXISTS (SELECT 1 FROM \"%w\" s WHERE %s)", name,
              collection->staging_name, round->same_key.data);
    if (round->only_changed || round->skipped_walks > 0)
        db_format(sql,
                  " AND t._item %s (SELECT items FROM _pawl_walks WHERE table_name = %Q"
                  " AND state = %Q)",
                  round->only_changed ? "IN" : "NOT IN", name,
                  round->only_changed ? "done" : "skipped");
}

/* One text for a row's key, which widening the key does not change. */
static void add_key_text(const struct collection *collection, struct buffer *sql)
{
    columns_add_keys(collection, "hex(t.\"%w\")", " || ',' || ", sql);
}

static bool forgive_seen(struct store *store, struct error *err)
{
    const struct collection *collection = store->collection;
    const char *name = collection->table->name;
    AUTO(buffer_done) struct buffer key = {0};
    int64_t any = 0;

    add_key_text(collection, &key);
    return db_integer(store->db, &any, err, "SELECT 1 FROM _pawl_missed WHERE table_name = %Q",
                      name) &&
           (!any || db_run(store->db, err,
                           "DELETE FROM _pawl_missed WHERE table_name = %Q"
                           " AND key IN (SELECT %s FROM \"%w\" t)",
                           name, key.data, collection->staging_name));
}

/* A row can slip between two numbered pages as others come and go, so one miss proves nothing. */
static bool doom_on_second_miss(struct store *store, const char *unseen, struct error *err)
{
    const char *name = store->collection->table->name;
    AUTO(buffer_done) struct buffer key = {0};

    add_key_text(store->collection, &key);
    return db_run(
        store->db, err,
        "INSERT INTO _pawl_doomed SELECT t._rowid_ %s"
        " AND EXISTS (SELECT 1 FROM _pawl_missed m WHERE m.table_name = %Q AND m.key = %s);"
        "INSERT OR IGNORE INTO _pawl_missed SELECT %Q, %s %s;"
        "DELETE FROM _pawl_missed WHERE table_name = %Q"
        " AND key IN (SELECT %s FROM \"%w\" t WHERE t._rowid_ IN _pawl_doomed)",
        unseen, name, key.data, name, key.data, unseen, name, key.data, name);
}

static bool doom_unseen(struct store *store, const struct finished_round *round, struct error *err)
{
    const struct table *table = store->collection->table;
    AUTO(buffer_done) struct buffer unseen = {0};

    if (!forgive_seen(store, err))
        return false;
    if (!saw_everything(table, round))
        return true;
    add_unseen(store->collection, round, &unseen);
    if (table->paging.type == PAGING_PAGE || table->paging.type == PAGING_OFFSET)
        return doom_on_second_miss(store, unseen.data, err);
    return db_run(store->db, err, "INSERT INTO _pawl_doomed SELECT t._rowid_ %s", unseen.data);
}

bool deletions_list(struct store *store, const struct finished_round *round, int64_t *deleted,
                    int64_t *unseen, struct error *err)
{
    const struct collection *collection = store->collection;

    return db_run(store->db, err, "CREATE TEMP TABLE _pawl_doomed (id INTEGER PRIMARY KEY)") &&
           doom_unseen(store, round, err) &&
           db_integer(store->db, unseen, err, "SELECT count(*) FROM _pawl_doomed") &&
           (!collection->table->deleted ||
            db_run(store->db, err,
                   "INSERT INTO _pawl_doomed SELECT t._rowid_ FROM \"%w\" s CROSS JOIN \"%w\" t"
                   " ON %s WHERE " STAGED_DELETION,
                   collection->staging_name, collection->table->name, round->same_key.data)) &&
           db_integer(store->db, deleted, err, "SELECT count(*) FROM _pawl_doomed");
}
