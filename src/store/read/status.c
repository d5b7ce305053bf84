/* What pawl's own tables say about a table's health. */
#include "base/clock.h"
#include "base/instant.h"
#include "base/json.h"
#include "store/read/reader_private.h"

/* Only the newest run can be alive. */
#define RUN_COLUMNS \
    "started_at, ended_at, iif(outcome = 'running' AND NOT (%d AND id = (SELECT max(id) FROM" \
    " _pawl_runs)), 'killed', outcome), exit_code, error, pages, records, requests, retries," \
    " inserted, updated, unchanged, deleted, rejected, skipped"

static int64_t instant_at(sqlite3_stmt *query, int column)
{
    struct text text = db_text(query, column);
    int64_t instant = 0;

    return text.data && instant_parse(text, &instant) ? instant : 0;
}

static void read_run(struct arena *arena, sqlite3_stmt *query, struct run_record *run)
{
    int64_t *counts[] = {&run->pages,    &run->records, &run->requests,  &run->retries,
                         &run->inserted, &run->updated, &run->unchanged, &run->deleted,
                         &run->rejected, &run->skipped};

    run->started_at = instant_at(query, 0);
    run->ended_at = instant_at(query, 1);
    run->outcome = db_copy_string(arena, query, 2);
    run->exit_code = sqlite3_column_int(query, 3);
    run->error = db_copy_string(arena, query, 4);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *counts[i] = sqlite3_column_int64(query, 5 + (int)i);
}

/* Reads up to *count of the latest runs for which the SQL condition holds, and sets *count. */
static bool read_runs(struct store_reader *reader, const char *table, const char *condition,
                      struct arena *arena, struct run_record *runs, size_t *count,
                      struct error *err)
{
    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *query = db_prepare(reader->db, err,
                                     "SELECT " RUN_COLUMNS " FROM _pawl_runs"
                                     " WHERE table_name = %Q AND %s ORDER BY id DESC LIMIT %d",
                                     reader->locked, table, condition, (int)*count);

    for (*count = 0; query && db_next(query);)
        read_run(arena, query, &runs[(*count)++]);
    return query && reader_finish(reader, query, err);
}

static bool read_summary(struct store_reader *reader, struct arena *arena,
                         struct table_status *status, struct error *err)
{
    struct error not_json;
    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *query = db_prepare(
        reader->db, err,
        "SELECT rows, round, promoted_at, m.mark, started_at, staged, walks, walks_ended,"
        " iif(walks = 1, w.total, -1) FROM _pawl_tables"
        " LEFT JOIN _pawl_marks m ON m.table_name = name AND item = ''"
        " LEFT JOIN _pawl_rounds r ON r.table_name = name"
        " LEFT JOIN _pawl_walks w ON w.table_name = name AND w.id = 1 WHERE name = %Q",
        status->name);

    if (query && db_next(query)) {
        const char *mark = db_copy_string(arena, query, 3);

        status->rows = sqlite3_column_int64(query, 0);
        status->round = sqlite3_column_int64(query, 1);
        status->collected_at = instant_at(query, 2);
        status->since = mark ? json_parse(arena, text_of(mark), JSON_WHOLE, &not_json) : NULL;
        status->unfinished.started_at = instant_at(query, 4);
        status->unfinished.staged = sqlite3_column_int64(query, 5);
        status->unfinished.walks = sqlite3_column_int64(query, 6);
        status->unfinished.walks_ended = sqlite3_column_int64(query, 7);
        status->unfinished.total = sqlite3_column_int64(query, 8);
    }
    return query && reader_finish(reader, query, err);
}

bool reader_table_status(struct store_reader *reader, const char *name, struct arena *arena,
                         struct table_status *status, struct error *err)
{
    size_t failures = 1;

    *status = (struct table_status){.name = name};
    if (!reader || !reader->ours)
        return true;
    status->run_count = STATUS_RUNS;
    return read_summary(reader, arena, status, err) &&
           read_runs(reader, name, "true", arena, status->runs, &status->run_count, err) &&
           read_runs(reader, name, "outcome = 'failed'", arena, &status->last_failure, &failures,
                     err);
}

bool reader_waits(struct store_reader *reader, struct arena *arena,
                  const struct host_state **result, size_t *count, struct error *err)
{
    struct host_state *waits = NULL;

    *count = 0;
    if (!reader || !reader->ours)
        return true;

    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *query =
        db_prepare(reader->db, err,
                   "SELECT count(*) OVER (), origin, wait_until, open_until, failures"
                   " FROM _pawl_hosts WHERE max(wait_until, open_until) > %.3f ORDER BY origin",
                   clock_wall());

    while (query && db_next(query)) {
        if (!waits)
            waits = ARENA_NEW(arena, struct host_state, (size_t)sqlite3_column_int64(query, 0));
        waits[(*count)++] = (struct host_state){
            .origin = db_copy_string(arena, query, 1),
            .wait_until = sqlite3_column_double(query, 2),
            .open_until = sqlite3_column_double(query, 3),
            .failures = sqlite3_column_int(query, 4),
        };
    }
    *result = waits;
    return query && reader_finish(reader, query, err);
}
