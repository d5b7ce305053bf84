/* Rows of the database as values: the items of a for_each, and samples. */
#include "base/json.h"
#include "store/private.h"

/* In a query's result, the item's name is made of the columns before first_value, or else is the
 * whole item. */
struct listing {
    int first_value;
    bool bare; /* an item of one column is that column's value, and not an object */
    item_visitor *visit;
    void *context;
};

static const struct value *column_value(struct arena *arena, sqlite3_stmt *query, int column)
{
    struct error not_json;
    const struct value *value = db_value(query, column, arena);
    bool nested = text_starts(value->text, "{") || text_starts(value->text, "[");
    const struct value *parsed =
        nested ? json_parse(arena, value->text, JSON_WHOLE, &not_json) : NULL;

    /* Only what would be written back as the same text is taken for a stored object or array. */
    return parsed && text_equal(json_print(arena, parsed), value->text) ? parsed : value;
}

static bool visit_row(sqlite3_stmt *query, const struct listing *listing, struct arena *arena,
                      struct error *err)
{
    int count = sqlite3_column_count(query);
    struct value *key = value_new(arena, VALUE_ARRAY);
    struct value *object = value_new(arena, VALUE_OBJECT);

    /* As text, so that widening the parent's key renames no item. */
    for (int i = 0; i < listing->first_value; i++)
        value_append(key, value_string(arena, db_text(query, i)));
    for (int i = listing->first_value; i < count; i++)
        value_put(arena, object, sqlite3_column_name(query, i), column_value(arena, query, i));

    bool bare = listing->bare && count - listing->first_value == 1;
    const struct value *each = bare ? object->child : object;
    struct text name = json_print(arena, key->child ? key : each);

    if (text_find_invalid(name))
        return error_set(err, PAWL_BAD_DATA, "an item holds bytes that are not text");
    return listing->visit(listing->context, name, each, err);
}

static bool visit_rows(sqlite3_stmt *query, const struct listing *listing, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};

    while (db_next(query)) {
        arena_clear(&arena);
        if (!visit_row(query, listing, &arena, err))
            return false;
    }
    return db_finish(query, err);
}

static bool list_query(struct store *store, const char *sql, const struct listing *listing,
                       struct error *err)
{
    struct text statement = text_trim(text_of(sql));

    while (statement.length > 0 && statement.data[statement.length - 1] == ';')
        statement = text_trim((struct text){statement.data, statement.length - 1});

    /* Nothing but a SELECT can stand inside another. */
    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *query =
        db_prepare(store->db, err, "SELECT * FROM (%.*s\n)", TEXT_ARGS(statement));

    if (!query && sqlite3_errcode(store->db) == SQLITE_ERROR)
        return error_set(err, PAWL_BAD_CONFIG, "for_each.sql must be one valid SELECT: %s",
                         sqlite3_errmsg(store->db));
    return query && visit_rows(query, listing, err);
}

/* Adds the table's key columns, each followed by a comma, and counts them and all its columns. */
static bool add_key_columns(sqlite3 *db, const char *table, struct buffer *sql, int *keys,
                            int *columns, struct error *err)
{
    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *query =
        db_prepare(db, err, "SELECT name, pk FROM pragma_table_info(%Q) ORDER BY pk", table);

    for (; query && db_next(query); ++*columns) {
        if (sqlite3_column_int(query, 1) == 0)
            continue;
        db_format(sql, "p.\"%w\", ", db_text(query, 0).data);
        ++*keys;
    }
    return query && db_finish(query, err);
}

static void add_item_columns(const struct for_each *for_each, const struct buffer *keys,
                             struct buffer *sql)
{
    if (for_each->used.count > 0 && !for_each->uses_whole) {
        for (size_t i = 0; i < for_each->used.count; i++)
            db_format(sql, "%sp.\"%w\" AS \"%w\"", i > 0 ? ", " : "", for_each->used.names[i],
                      for_each->used.names[i]);
    } else if (for_each->used.count == 0 && keys->length > 0) {
        buffer_add(sql, (struct text){keys->data, keys->length - strlen(", ")});
    } else {
        buffer_add_string(sql, "p.*");
    }
}

static bool list_table(struct store *store, bool all, struct listing *listing, struct error *err)
{
    const struct table *table = store->collection->table;
    const struct for_each *for_each = table->for_each;
    AUTO(buffer_done) struct buffer keys = {0};
    AUTO(buffer_done) struct buffer sql = {0};
    AUTO(buffer_done) struct buffer filter = {0};
    int columns = 0;
    int64_t rows = 0;
    int64_t walked = 0;

    if (!add_key_columns(store->db, for_each->table, &keys, &listing->first_value, &columns, err))
        return false;
    if (columns == 0)
        return error_set(err, PAWL_BAD_DATA,
                         "for_each needs the table \"%s\", which has not been collected yet",
                         for_each->table);

    /* A parent that has had no rows yet has none of their columns either. */
    if (!db_integer(store->db, &rows, err, "SELECT 1 FROM \"%w\" LIMIT 1", for_each->table) ||
        !db_integer(store->db, &walked, err,
                    "SELECT parent_round FROM _pawl_tables WHERE name = %Q", table->name))
        return false;
    if (!rows)
        return true;
    if (for_each->only_changed && !all && walked > 0) {
        db_format(&filter, " WHERE _round > %lld", walked);
        if (!db_run(store->db, err,
                    "UPDATE _pawl_rounds SET changed_only = 1 WHERE table_name = %Q", table->name))
            return false;
    }
    buffer_printf(&sql, "SELECT %s", buffer_string(&keys));
    add_item_columns(for_each, &keys, &sql);
    db_format(&sql, " FROM \"%w\" p%s", for_each->table, buffer_string(&filter));

    AUTO(sqlite3_finalize_at) sqlite3_stmt *query = db_prepare(store->db, err, "%s", sql.data);

    if (!query && sqlite3_errcode(store->db) == SQLITE_ERROR)
        return error_set(err, PAWL_BAD_CONFIG, "each.NAME must be a column of \"%s\" (p): %s",
                         for_each->table, sqlite3_errmsg(store->db));
    return query && visit_rows(query, listing, err);
}

bool store_list_items(struct store *store, bool all, item_visitor *visit, void *context,
                      struct error *err)
{
    const struct for_each *for_each = store->collection->table->for_each;
    struct listing listing = {0, for_each->used.count == 0, visit, context};

    return for_each->source == EACH_SQL ? list_query(store, for_each->sql, &listing, err)
                                        : list_table(store, all, &listing, err);
}

bool store_sample_rows(struct store *store, int limit, item_visitor *visit, void *context,
                       struct error *err)
{
    const struct collection *collection = store->collection;
    AUTO(buffer_done) struct buffer sql = {0};

    for (size_t i = 0; i < collection->columns.count; i++) {
        if (collection->columns.of[i].name && i != collection->fields.raw)
            db_format(&sql, "%s\"%w\"", sql.length > 0 ? ", " : "", collection->columns.of[i].name);
    }

    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *query = db_prepare(store->db, err, "SELECT %s FROM \"%w\" LIMIT %d", sql.data,
                                     collection->table->name, limit);

    return query && visit_rows(query, &(struct listing){0, false, visit, context}, err);
}
