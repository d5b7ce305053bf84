#include "store/stage/child_staging.h"

#include "store/stage/child_rows.h"
#include "store/stage/staging.h"

void child_staging_done(struct child_table *child)
{
    upsert_free_at(&child->upsert);
    sqlite3_finalize(child->unstage);
    child->upsert = NULL;
    child->unstage = NULL;
}

bool child_staging_load(struct store_round *round, struct error *err)
{
    ROUND_FOR_EACH_CHILD(child, round) {
        child_staging_done(child);
        if (!columns_load(round->db, &child->destination, false, err))
            return false;
    }
    return true;
}

void child_staging_inherit_kinds(const struct store_round *round, const struct child_table *child,
                                 uint8_t *kinds)
{
    const struct table *table = child->destination.table;
    const struct destination *parent = round_destination(round, table->parent);

    for (size_t i = 0; i < table->inherited_count; i++) {
        unsigned held = parent->columns.of[i].kinds | parent->columns.of[i].staged_kinds;
        bool is_text = strcmp(columns_type(parent, i, true), "TEXT") == 0;

        kinds[i] = (uint8_t)((is_text ? KIND_TEXT : held & KIND_INTEGER) | (held & KIND_NULL_KEY));
    }
}

bool child_staging_begin_page(const struct page *page, struct error *err)
{
    struct store_round *round = page->round;

    ROUND_FOR_EACH_CHILD(child, round) {
        struct page *rows = &page->children[child - round->children].page;

        rows->fetched_at = page->fetched_at;
        child->first_waiting = child->next_row = 0;
        child_staging_inherit_kinds(round, child, rows->rows.kinds);
        if (!staging_make_room(page, &rows->rows, &child->destination, &child->upsert, err))
            return false;
        upsert_set_page(child->upsert, rows);
    }
    return true;
}

static bool stage_waiting_rows(const struct page *page, struct child_table *child,
                               struct error *err)
{
    const struct row *rows = page->children[child - page->round->children].page.rows.rows;
    bool is_new = false;

    for (size_t staged = 0; child->first_waiting < child->next_row;
         child->first_waiting += MAX(staged, 1)) {
        const struct row *first = rows + child->first_waiting;

        if (!upsert_new_rows(child->upsert, first, rows + child->next_row, &staged, err) ||
            (staged == 0 && !upsert_row(child->upsert, first, &is_new, err)))
            return false;
    }
    return true;
}

bool child_staging_flush(const struct page *page, struct error *err)
{
    ROUND_FOR_EACH_CHILD(child, page->round) {
        if (!stage_waiting_rows(page, child, err))
            return false;
    }
    return true;
}

/* Whether the row has a value, be it null, for the list that table's rows lie in. */
static bool gives_list(const struct page *page, const struct row *row, const struct table *table)
{
    size_t field = destination_list_field(&page->round->destination, table);

    for (size_t i = 0; i < row->cell_count; i++) {
        if (page->rows.cells[row->first_cell + i].field == field)
            return true;
    }
    return false;
}

static sqlite3_stmt *prepare_unstage(const struct store_round *round,
                                     const struct destination *child, struct error *err)
{
    AUTO(buffer_done) struct buffer match = {0};

    for (size_t i = 0; i < round->destination.fields.key_count; i++)
        db_format(&match, " AND \"%w\" IS ?", child->columns.of[i].name);
    return db_prepare(round->db, err, "DELETE FROM \"%w\" WHERE true%s", child->staging_name,
                      match.data);
}

bool child_staging_replace(const struct page *page, const struct row *row, struct error *err)
{
    struct store_round *round = page->round;
    bool patches = round->table->mode == MODE_PATCH && row->state == ROW_PRESENT;

    if (!child_staging_flush(page, err))
        return false;
    ROUND_FOR_EACH_CHILD(child, round) {
        if (patches && !gives_list(page, row, child->destination.table))
            continue;
        if (!child->unstage)
            child->unstage = prepare_unstage(round, &child->destination, err);
        for (size_t i = 0; child->unstage && i < round->destination.fields.key_count; i++)
            cell_bind(child->unstage, (int)i + 1, &page->rows,
                      &page->rows.cells[row->first_cell + i]);
        if (!child->unstage || !db_step(child->unstage, err))
            return false;
    }
    return true;
}

bool child_staging_add(const struct page *page, const struct row *row, struct error *err)
{
    struct store_round *round = page->round;
    size_t owner = (size_t)(row - page->rows.rows);

    ROUND_FOR_EACH_CHILD(child, round) {
        const struct child_rows *rows = &page->children[child - round->children];
        size_t *next = &child->next_row;

        for (; *next < rows->page.rows.count && child_rows_owner(rows, *next) <= owner; ++*next) {
            if (child_rows_owner(rows, *next) == owner)
                continue;

            /* Its record was passed over, and the rows that wait must lie together. */
            if (!stage_waiting_rows(page, child, err))
                return false;
            child->first_waiting++;
        }
    }
    return true;
}

bool child_staging_withdraw(struct store_round *round, int64_t walk, struct error *err)
{
    const struct destination *root = &round->destination;

    ROUND_FOR_EACH_CHILD(child, round) {
        const struct destination *destination = &child->destination;
        AUTO(buffer_done) struct buffer sql = {0};

        db_format(&sql,
                  "DELETE FROM \"%w\" WHERE _rowid_ IN (SELECT c._rowid_ FROM _pawl_seen mine"
                  " CROSS JOIN \"%w\" c WHERE mine.table_name = %Q AND mine.walk = %lld",
                  destination->staging_name, destination->staging_name, root->table->name, walk);
        for (size_t i = 0; i < root->fields.key_count; i++)
            db_format(&sql, " AND c.\"%w\" IS pawl_key_part(mine.key, %d)",
                      destination->columns.of[i].name, (int)i);
        db_format(&sql, " AND NOT EXISTS (SELECT 1 FROM \"%w\" s WHERE ", root->staging_name);
        destination_add_key_match(root, "s", "mine.key", &sql);
        if (destination->columns.count > 0 && !db_run(round->db, err, "%s))", sql.data))
            return false;
    }
    return true;
}

bool child_staging_drop(sqlite3 *db, const char *table, struct error *err)
{
    AUTO(buffer_done) struct buffer drops = {0};

    return db_collect(db_prepare(db, err,
                                 "SELECT printf('DROP TABLE IF EXISTS main.\"%%w_staging\";', name)"
                                 " FROM _pawl_tables WHERE child_of = %Q AND EXISTS (SELECT 1"
                                 " FROM _pawl_columns WHERE table_name = name)",
                                 table),
                      &drops, err) &&
           db_run(db, err, "%s;", buffer_string(&drops));
}
