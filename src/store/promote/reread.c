#include "store/promote/reread.h"

#include "store/stage/untyped.h"

/* One row's cells, before and after. */
struct scratch {
    struct rows old, new;
    struct buffer text;
};

static void scratch_done(struct scratch *scratch)
{
    rows_done(&scratch->old);
    rows_done(&scratch->new);
    buffer_done(&scratch->text);
}

unsigned reread_kinds(const struct stored_column *column)
{
    if (column->reading == READING_TEXT)
        return KIND_INTEGER | KIND_REAL;
    if (column->reading == READING_DECIMAL_COMMA)
        return KIND_TEXT | KIND_REAL;
    if (reading_gives_numbers(column->reading))
        return KIND_TEXT;
    return column->reading != READING_UNDECIDED &&
                   (column->evidence & (SAW_MARKER | SAW_DATE_TO_REWRITE))
               ? KIND_TEXT
               : 0;
}

static unsigned kinds_to_read(const struct rereading *rereading, const struct stored_column *column)
{
    return rereading->markers_only ? KIND_TEXT : reread_kinds(column);
}

/* Adds a cell to new for the query's column, and gives what that changes in the row's hash. */
static uint64_t reread_cell(const struct rereading *rereading, struct scratch *scratch,
                            sqlite3_stmt *query, size_t index)
{
    const struct fields *fields = &rereading->destination->fields;
    size_t field = rereading->fields[index];
    struct stored_column *column = &rereading->destination->columns.of[field];
    const struct cell *old = rows_add_column(&scratch->old, field, query, (int)index + 2);

    if (!(old->kind & kinds_to_read(rereading, column)) ||
        (rereading->markers_only && !numeral_is_marker(cell_text(&scratch->old, old)))) {
        rows_add_column(&scratch->new, field, query, (int)index + 2);
        return 0;
    }

    struct cell *new = rows_add_cell(&scratch->new, field);

    buffer_truncate(&scratch->text, 0);
    untyped_as_sent(&scratch->old, old, column->evidence, &scratch->text);
    untyped_read(&scratch->new, new, column->reading, buffer_text(&scratch->text));
    column->staged_kinds |= new->kind;
    return rows_cell_hash(&scratch->new, fields, new, 0) -
           rows_cell_hash(&scratch->old, fields, old, 0);
}

static bool reread_row(const struct rereading *rereading, struct scratch *scratch,
                       sqlite3_stmt *query, sqlite3_stmt *update, struct error *err)
{
    uint64_t change = 0;

    rows_clear(&scratch->old);
    rows_clear(&scratch->new);
    rows_begin(&scratch->old);
    rows_begin(&scratch->new);
    for (size_t i = 0; i < rereading->count; i++)
        change += reread_cell(rereading, scratch, query, i);
    if (change == 0)
        return true;
    sqlite3_bind_int64(update, 1, sqlite3_column_int64(query, 0));
    sqlite3_bind_int64(update, 2, (int64_t)((uint64_t)sqlite3_column_int64(query, 1) + change));
    for (size_t i = 0; i < rereading->count; i++)
        cell_bind(update, (int)i + 3, &scratch->new, &scratch->new.cells[i]);
    return db_step(update, err);
}

bool reread_table(sqlite3 *db, const struct rereading *rereading, const char *table,
                  struct error *err)
{
    if (rereading->count == 0)
        return true;

    AUTO(scratch_done) struct scratch scratch = {0};
    AUTO(buffer_done) struct buffer names = {0};
    AUTO(buffer_done) struct buffer settings = {0};
    AUTO(buffer_done) struct buffer wanted = {0};

    for (size_t i = 0; i < rereading->count; i++) {
        const struct stored_column *column =
            &rereading->destination->columns.of[rereading->fields[i]];
        const char *name = column->name;
        unsigned kinds = kinds_to_read(rereading, column);

        db_format(&wanted, " WHEN typeof(\"%w\") IN (%Q, %Q, %Q) THEN 1", name,
                  kinds & KIND_TEXT ? "text" : "", kinds & KIND_REAL ? "real" : "",
                  kinds & KIND_INTEGER ? "integer" : "");
        db_format(&names, ", \"%w\"", name);
        db_format(&settings, "%s\"%w\" = ?%d", i > 0 ? ", " : "", name, (int)i + 3);
    }

    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *query =
        db_prepare(db, err, "SELECT _rowid_, _hash%s FROM \"%w\" NOT INDEXED WHERE CASE%s END",
                   names.data, table, wanted.data);
    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *update =
        query
            ? db_prepare(db, err, "UPDATE \"%w\" SET %s%s WHERE _rowid_ = ?1", table, settings.data,
                         columns_has_hash(rereading->destination) ? ", _hash = ?2" : "")
            : NULL;

    while (update && db_next(query)) {
        if (!reread_row(rereading, &scratch, query, update, err))
            return false;
    }
    return update && db_finish(query, err);
}
