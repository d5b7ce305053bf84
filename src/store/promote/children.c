/* Promotes a table's descendants with it. Staging has all the rows of each list that is to change,
 * so a row goes if its list is staged without it, is now empty, or has lost its record. */
#include "base/memory.h"
#include "store/promote/promotion_private.h"
#include "store/stage/child_staging.h"

static bool prepare(struct promotion *promotion, const struct child_table *child, struct error *err)
{
    struct destination *destination = promotion->destination;
    sqlite3 *db = promotion->db;
    struct rows none = {0};
    bool has_staging = false;
    bool reshaped = false;

    child_staging_inherit_kinds(promotion->round, child, none.kinds);
    return columns_note(db, destination, &none, &reshaped, err) &&
           db_integer(db, &promotion->counts.before, err,
                      "SELECT rows FROM _pawl_tables WHERE name = %Q", destination->table->name) &&
           db_has_object(db, destination->staging_name, &has_staging, err) &&
           (!has_staging || db_integer(db, &promotion->staged, err, "SELECT count(*) FROM \"%w\"",
                                       destination->staging_name)) &&
           apply_prepare(promotion, err);
}

bool children_prepare(struct promotion *root, struct error *err)
{
    struct store_round *round = root->round;

    if (round->table->descendant_count == 0)
        return true;
    root->children = memory_zeroed(round->table->descendant_count * sizeof(*root->children));
    ROUND_FOR_EACH_CHILD(child, round) {
        struct promotion *promotion = &root->children[root->child_count++];

        *promotion =
            (struct promotion){.round = round, .db = root->db, .destination = &child->destination};
        memcpy(promotion->now, root->now, sizeof(root->now));
        if (!prepare(promotion, child, err))
            return false;
    }
    return true;
}

struct promotion *promotion_of_child(struct promotion *promotion, const struct table *child)
{
    return &promotion->children[child->descendant_number];
}

/* Adds SQL which says that the rows called a and b, of those destinations, come from one record. An
 * index of a's can serve it. */
static void add_same_record(const struct promotion *root, const char *a,
                            const struct destination *of_a, const char *b,
                            const struct destination *of_b, struct buffer *sql)
{
    for (size_t i = 0; i < root->destination->fields.key_count; i++)
        db_format(sql, "%s%s.\"%w\" IS +%s.\"%w\"", i > 0 ? " AND " : "", a,
                  of_a->columns.of[i].name, b, of_b->columns.of[i].name);
}

/* Adds a statement that lists as lost the child's rows t which staging lacks, and which come from
 * the record of a row p of source that meets condition. */
static void add_lost(const struct promotion *root, const struct promotion *child,
                     const char *source, const char *condition, struct buffer *sql)
{
    const struct destination *destination = child->destination;

    db_format(sql,
              "INSERT INTO _pawl_orphans SELECT %d, t._rowid_ FROM \"%w\" p CROSS JOIN \"%w\" t"
              " WHERE (%s) AND ",
              (int)destination->table->descendant_number, source, destination->table->name,
              condition);
    add_same_record(root, "t", destination, "p", root->destination, sql);
    db_format(sql, " AND NOT EXISTS (SELECT 1 FROM \"%w\" s WHERE %s);", destination->staging_name,
              child->same_key.data);
}

/* Adds a condition: the list of the staged row p has been given anew. */
static void add_list_is_given(const struct promotion *root, const struct promotion *child,
                              bool repairs, struct buffer *sql)
{
    const struct table *table = child->destination->table;
    const struct columns *columns = &root->destination->columns;

    while (table->parent->parent)
        table = table->parent;

    const struct destination *list = root->children[table->descendant_number].destination;

    /* A deletion has its own statement, since it may be held. */
    db_format(sql,
              "(p._round NOT NULL AND p.\"%w\" IS NULL) OR ((p._round NOT NULL OR %d) AND"
              " EXISTS (SELECT 1 FROM \"%w\" c WHERE ",
              columns->of[destination_list_field(root->destination, table)].name, repairs,
              list->staging_name);
    add_same_record(root, "c", list, "p", root->destination, sql);
    buffer_add_string(sql, "))");
}

/* Adds a statement for rows that no round would find by itself: those that a user has added or
 * orphaned, and those left from a time when the job did not have this child. */
static void add_strays(const struct promotion *root, const struct promotion *child,
                       struct buffer *sql)
{
    const struct destination *destination = child->destination;
    const struct destination *top = root->destination;

    db_format(sql,
              "INSERT INTO _pawl_orphans SELECT %d, t._rowid_ FROM \"%w\" t"
              " WHERE NOT EXISTS (SELECT 1 FROM \"%w\" s WHERE %s)",
              (int)destination->table->descendant_number, destination->table->name,
              destination->staging_name, child->same_key.data);
    if (top->exists) {
        db_format(sql, " AND NOT EXISTS (SELECT 1 FROM \"%w\" p WHERE p.\"%w\" NOT NULL AND ",
                  top->table->name,
                  top->columns.of[destination_list_field(top, destination->table)].name);
        add_same_record(root, "p", top, "t", destination, sql);
        buffer_add_char(sql, ')');
    }
    buffer_add_char(sql, ';');
}

bool children_find_lost(struct promotion *root, struct error *err)
{
    const struct destination *top = root->destination;
    AUTO(buffer_done) struct buffer sql = {0};
    int64_t repairs = 0;

    if (root->child_count == 0)
        return true;
    if (!db_integer(root->db, &repairs, err,
                    "SELECT 1 FROM _pawl_walks WHERE table_name = %Q AND scope = 'repair'",
                    top->table->name))
        return false;
    buffer_add_string(&sql, "CREATE TEMP TABLE _pawl_orphans (child INTEGER, id INTEGER);");
    for (struct promotion *child = root->children; child < root->children + root->child_count;
         child++) {
        AUTO(buffer_done) struct buffer given = {0};

        if (!child->destination->exists)
            continue;
        add_list_is_given(root, child, repairs, &given);
        add_lost(root, child, top->staging_name, given.data, &sql);
        if (top->exists)
            add_lost(root, child, top->table->name, "p._rowid_ IN _pawl_doomed", &sql);
        if (repairs || !top->exists || top->stale_round == top->round - 1)
            add_strays(root, child, &sql);
    }
    return db_run(root->db, err, "%s", sql.data);
}

bool children_apply(struct promotion *root, enum apply_way way, struct error *err)
{
    for (size_t i = 0; i < root->child_count; i++) {
        struct promotion *child = &root->children[i];

        if (!db_run(root->db, err,
                    "DELETE FROM _pawl_doomed;"
                    "INSERT OR IGNORE INTO _pawl_doomed SELECT id FROM _pawl_orphans"
                    " WHERE child = %d",
                    (int)i))
            return false;
        if (!apply_rows(child, way, err)) {
            root->refused = child->refused;
            return error_wrap(err, "its child table %s", child->destination->table->name);
        }
    }
    return root->child_count == 0 || db_run(root->db, err, "DROP TABLE temp._pawl_orphans");
}
