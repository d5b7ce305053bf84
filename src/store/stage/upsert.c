#include "store/stage/upsert.h"

#include "base/instant.h"
#include "base/memory.h"

/* The parameters of an insert: these, then one for each field by its number. */
enum { AT_FIRST_SEEN = 1, AT_FETCHED, AT_ROUND, AT_HASH, AT_ITEM, AT_FIELDS };

/* The results of a look-up: these, then for a patch one for each field that is not in the key.
 * For a row of the table, FOUND_CHANGE says that it is stale and has to be written again. */
enum { FOUND_HASH, FOUND_CHANGE, FOUND_DELETION, FOUND_FIRST_SEEN, FOUND_FIELDS };

/* A row, and the rows that hold its cells. */
struct row_view {
    const struct rows *rows;
    const struct row *row;
};

struct upsert {
    struct collection *collection;
    sqlite3_stmt *insert, *replace;
    sqlite3_stmt *insert_key;    /* for an unchanged row, with far fewer parameters to go through */
    sqlite3_stmt *find_in_table; /* NULL if there is no table yet */
    sqlite3_stmt *find_staged;   /* NULL unless rows are patches */
    bool integer_key[FIELDS_CAPACITY]; /* in the table */
    size_t field_count;
    const struct page *page;
    char fetched_at[INSTANT_ISO_SIZE];
    struct rows patched;
};

static sqlite3_stmt *prepare_insert(sqlite3 *db, const struct collection *collection,
                                    const char *conflict, bool key_only, struct error *err)
{
    AUTO(buffer_done) struct buffer names = {0};
    AUTO(buffer_done) struct buffer values = {0};
    size_t count = key_only ? collection->fields.key_count : collection->columns.count;

    buffer_add_string(&names, "_first_seen_at, _fetched_at, _round");
    buffer_printf(&values, "?%d, ?%d, ?%d", AT_FIRST_SEEN, AT_FETCHED, AT_ROUND);
    if (columns_has_hash(collection)) {
        buffer_add_string(&names, ", _hash");
        buffer_printf(&values, ", ?%d", AT_HASH);
    }
    if (collection->has_items) {
        buffer_add_string(&names, ", _item");
        buffer_printf(&values, ", ?%d", AT_ITEM);
    }
    for (size_t i = 0; i < count; i++) {
        if (!collection->columns.of[i].name)
            continue;
        db_format(&names, ", \"%w\"", collection->columns.of[i].name);
        buffer_printf(&values, ", ?%zu", AT_FIELDS + i);
    }
    return db_prepare(db, err, "INSERT OR %s INTO \"%w\" (%s) VALUES (%s)", conflict,
                      collection->staging_name, names.data, values.data);
}

static sqlite3_stmt *prepare_find(sqlite3 *db, const struct collection *collection, bool staged,
                                  bool whole, struct error *err)
{
    AUTO(buffer_done) struct buffer sql = {0};

    if (staged)
        db_format(&sql, "SELECT s._hash, " STAGED_CHANGE ", " STAGED_DELETION ", NULL");
    else
        db_format(&sql, "SELECT s._hash, s._round <= %lld, 0, s._first_seen_at",
                  collection->stale_round);
    for (size_t i = collection->fields.key_count; whole && i < collection->columns.count; i++) {
        const struct stored_column *column = &collection->columns.of[i];

        db_format(&sql, column->name && (staged || column->in_table) ? ", s.\"%w\"" : ", NULL",
                  column->name);
    }
    db_format(&sql, " FROM \"%w\" s WHERE ",
              staged ? collection->staging_name : collection->table->name);
    columns_add_keys(collection, "s.\"%w\" = ?", " AND ", &sql);
    return db_prepare(db, err, "%s", sql.data);
}

struct upsert *upsert_new(sqlite3 *db, struct collection *collection, struct error *err)
{
    AUTO(upsert_free_at) struct upsert *upsert = memory_zeroed(sizeof(*upsert));
    bool patch = collection->table->mode == MODE_PATCH && columns_has_hash(collection);

    upsert->collection = collection;
    upsert->field_count = collection->columns.count;
    for (size_t i = 0; i < collection->fields.key_count; i++)
        upsert->integer_key[i] =
            columns_has_hash(collection) && !(collection->columns.of[i].kinds & KIND_TEXT);
    upsert->insert = prepare_insert(db, collection, "IGNORE", false, err);
    upsert->replace = upsert->insert ? prepare_insert(db, collection, "REPLACE", false, err) : NULL;
    if (!upsert->replace)
        return NULL;
    upsert->find_staged = patch ? prepare_find(db, collection, true, true, err) : NULL;
    if (patch && !upsert->find_staged)
        return NULL;
    if (!collection->exists)
        return TAKE(upsert);
    upsert->insert_key = prepare_insert(db, collection, "IGNORE", true, err);
    upsert->find_in_table =
        upsert->insert_key ? prepare_find(db, collection, false, patch, err) : NULL;
    return upsert->find_in_table ? TAKE(upsert) : NULL;
}

void upsert_free(struct upsert *upsert)
{
    sqlite3_finalize(upsert->insert);
    sqlite3_finalize(upsert->replace);
    sqlite3_finalize(upsert->insert_key);
    sqlite3_finalize(upsert->find_in_table);
    sqlite3_finalize(upsert->find_staged);
    rows_done(&upsert->patched);
    free(upsert);
}

void upsert_set_page(struct upsert *upsert, const struct page *page)
{
    upsert->page = page;
    instant_iso(page->fetched_at, upsert->fetched_at);
}

static void bind_cells(sqlite3_stmt *statement, int first_parameter, struct row_view view,
                       size_t count)
{
    const struct cell *cell = view.rows->cells + view.row->first_cell;

    for (const struct cell *end = cell + count; cell < end; cell++) {
        int parameter = first_parameter + cell->field;

        if (cell->kind == KIND_INTEGER)
            sqlite3_bind_int64(statement, parameter, cell->integer);
        else if (cell->kind == KIND_TEXT)
            db_bind_text(statement, parameter, cell_text(view.rows, cell));
        else if (cell->kind == KIND_REAL)
            sqlite3_bind_double(statement, parameter, cell->real);
    }
}

/* Leaves the statement on the row that it found, for the caller to read and then finish. */
static bool find(struct upsert *upsert, sqlite3_stmt *query, struct row_view view)
{
    size_t key_count = upsert->collection->fields.key_count;

    if (!query)
        return false;

    /* An integer column would take the key "007" for 7. */
    for (size_t i = 0; query == upsert->find_in_table && i < key_count; i++) {
        if (upsert->integer_key[i] && view.rows->cells[view.row->first_cell + i].kind == KIND_TEXT)
            return false;
    }
    bind_cells(query, 1, view, key_count);
    return db_next(query);
}

static void copy_column(struct rows *rows, size_t field, sqlite3_stmt *query, int column)
{
    int type = sqlite3_column_type(query, column);
    struct cell *cell = type == SQLITE_NULL ? NULL : rows_add_cell(rows, field);

    if (type == SQLITE_INTEGER) {
        cell->kind = KIND_INTEGER;
        cell->integer = sqlite3_column_int64(query, column);
    } else if (type == SQLITE_FLOAT) {
        cell->kind = KIND_REAL;
        cell->real = sqlite3_column_double(query, column);
    } else if (cell) {
        rows_set_text(rows, cell, db_text(query, column));
    }
}

/* The patch's own cells, and those of the version that base is on for the fields that it lacks. */
static struct row_view apply_patch(struct upsert *upsert, struct row_view patch, sqlite3_stmt *base)
{
    const struct fields *fields = &upsert->collection->fields;
    struct rows *rows = &upsert->patched;
    bool given[FIELDS_CAPACITY] = {0};

    rows_clear(rows);

    const struct row *row = rows_begin(rows);

    for (size_t i = 0; i < patch.row->cell_count; i++) {
        const struct cell *cell = &patch.rows->cells[patch.row->first_cell + i];
        struct cell *copy = rows_add_cell(rows, cell->field);

        *copy = *cell;
        if (cell->kind == KIND_TEXT)
            rows_set_text(rows, copy, cell_text(patch.rows, cell));
        given[cell->field] = true;
    }
    for (size_t i = fields->key_count; i < upsert->field_count; i++) {
        if (!given[i])
            copy_column(rows, i, base, (int)(FOUND_FIELDS + i - fields->key_count));
    }
    rows_end(rows, fields);
    return (struct row_view){rows, row};
}

/* A patch applies to the latest version: a staged one, none after a deletion, or the table's. */
static bool complete_patch(struct upsert *upsert, struct row_view *view, bool in_table,
                           struct error *err)
{
    bool staged = find(upsert, upsert->find_staged, *view);

    if (staged && sqlite3_column_int(upsert->find_staged, FOUND_CHANGE))
        *view = apply_patch(upsert, *view, upsert->find_staged);
    else if (in_table && !(staged && sqlite3_column_int(upsert->find_staged, FOUND_DELETION)))
        *view = apply_patch(upsert, *view, upsert->find_in_table);
    return db_finish(upsert->find_staged, err);
}

static bool insert(struct upsert *upsert, sqlite3_stmt *statement, struct row_view view,
                   bool in_table, bool unchanged, struct error *err)
{
    const struct collection *collection = upsert->collection;
    struct text fetched_at = {upsert->fetched_at, INSTANT_ISO_SIZE - 1};
    bool changed = !unchanged && view.row->state == ROW_PRESENT;

    sqlite3_clear_bindings(statement);
    bind_cells(statement, AT_FIELDS, view,
               changed ? view.row->cell_count : collection->fields.key_count);
    if (!unchanged)
        db_bind_text(statement, AT_FETCHED, fetched_at);
    if (changed) {
        db_bind_text(statement, AT_FIRST_SEEN,
                     in_table ? db_text(upsert->find_in_table, FOUND_FIRST_SEEN) : fetched_at);
        sqlite3_bind_int64(statement, AT_ROUND, collection->round);
        sqlite3_bind_int64(statement, AT_HASH, (int64_t)view.row->hash);
    }
    if (collection->has_items)
        db_bind_string(statement, AT_ITEM, upsert->page->walk.items);
    return db_step(statement, err);
}

/* With in_table, find_in_table is on the row's promoted version. */
static bool stage(struct upsert *upsert, struct row_view view, bool in_table, bool *is_new,
                  struct error *err)
{
    if (view.row->state == ROW_PRESENT && upsert->find_staged &&
        !complete_patch(upsert, &view, in_table, err))
        return false;

    bool unchanged =
        in_table && !sqlite3_column_int(upsert->find_in_table, FOUND_CHANGE) &&
        (!columns_has_hash(upsert->collection) ||
         sqlite3_column_int64(upsert->find_in_table, FOUND_HASH) == (int64_t)view.row->hash);

    if (!insert(upsert, unchanged ? upsert->insert_key : upsert->insert, view, in_table, unchanged,
                err))
        return false;
    *is_new = sqlite3_changes(sqlite3_db_handle(upsert->insert)) > 0;
    return *is_new || insert(upsert, upsert->replace, view, in_table, unchanged, err);
}

bool upsert_row(struct upsert *upsert, const struct row *row, bool *is_new, struct error *err)
{
    struct row_view view = {&upsert->page->rows, row};
    bool in_table = row->state == ROW_PRESENT && find(upsert, upsert->find_in_table, view);

    /* A look-up that found nothing may have failed. */
    if (!in_table && upsert->find_in_table && !db_finish(upsert->find_in_table, err))
        return false;

    bool staged = stage(upsert, view, in_table, is_new, err);

    sqlite3_reset(upsert->find_in_table);
    return staged;
}
