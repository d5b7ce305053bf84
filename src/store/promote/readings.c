/* Chooses how each column of CSV, XML or HTML is read, once the whole round has had its say. */
#include "base/memory.h"
#include "store/promote/promotion_private.h"
#include "store/stage/untyped.h"

enum { NUMBER_KINDS = KIND_INTEGER | KIND_REAL };

/* The fields whose cells have to be read again. */
struct rereading {
    struct destination *destination;
    uint16_t fields[FIELDS_CAPACITY];
    size_t count;
    bool markers_only;
    struct rows old, new;
    struct buffer text;
};

static void rereading_free(struct rereading *rereading)
{
    rows_done(&rereading->old);
    rows_done(&rereading->new);
    buffer_done(&rereading->text);
    free(rereading);
}
DEFINE_AUTO(struct rereading, rereading_free)

static void warn(const struct promotion *promotion, const struct stored_column *column,
                 const char *problem, const char *settings)
{
    log_say(promotion->round->store->options.log, PAWL_LOG_WARNING,
            "the column \"%s\"%s%s %s. To settle it, give it %s in \"columns\"", column->name,
            promotion->destination->table == promotion->round->table ? "" : " of ",
            promotion->destination->table == promotion->round->table
                ? ""
                : promotion->destination->table->name,
            problem, settings);
}

static const char *settings_for(enum reading reading, enum obstacle obstacle)
{
    if (obstacle == OBSTACLE_DECIMAL)
        return "{\"type\": \"number\", \"decimal\": \".\"}, or \",\" for \"decimal\",";
    if (obstacle == OBSTACLE_ORDER)
        return "{\"type\": \"date\", \"format\": \"%d/%m/%Y\"}, or the format that fits,";
    if (reading == READING_DECIMAL_COMMA)
        return "{\"type\": \"number\", \"decimal\": \",\"}";
    if (reading == READING_DAY_FIRST || reading == READING_MONTH_FIRST)
        return "{\"type\": \"date\"} or {\"type\": \"time\"}, with its \"format\",";
    return reading == READING_DATE ? "{\"type\": \"date\"} or {\"type\": \"time\"}"
                                   : "{\"type\": \"number\"}";
}

/* Versions such as 1.1 and 1.10 would be one number. */
static bool find_twins(const struct promotion *promotion, const struct stored_column *column,
                       int64_t *found, struct error *err)
{
    return db_integer(promotion->db, found, err,
                      "SELECT 1 FROM (SELECT iif(typeof(v) = 'real' AND %d, printf('%%.%df', v),"
                      " CAST(v AS TEXT)) AS sent FROM (SELECT \"%w\" AS v FROM \"%w\"))"
                      " WHERE sent GLOB '*[0-9].*' AND sent NOT GLOB '*[^-0-9.]*'"
                      " GROUP BY CAST(sent AS REAL) HAVING min(sent) != max(sent)",
                      untyped_decimals(column->evidence), untyped_decimals(column->evidence),
                      column->name, promotion->destination->staging_name);
}

static bool choose(const struct promotion *promotion, struct stored_column *column,
                   struct error *err)
{
    static const char *const problems[] = {
        [OBSTACLE_UNIT] = "stays text, since its numbers have a unit such as $ or %, or spaces",
        [OBSTACLE_DECIMAL] = "stays text, since a number such as 1.200 can be read in two ways",
        [OBSTACLE_ORDER] = "stays text, since a date such as 03/01/2027 can be read in two ways",
    };
    enum obstacle obstacle = OBSTACLE_NONE;
    int64_t has_twins = 0;

    column->reading = reading_choose(column->evidence, &obstacle);
    if (obstacle != OBSTACLE_NONE)
        warn(promotion, column, problems[obstacle], settings_for(column->reading, obstacle));
    if (reading_gives_numbers(column->reading) && (column->evidence & SAW_OTHER_STYLE) &&
        !find_twins(promotion, column, &has_twins, err))
        return false;
    if (has_twins) {
        column->reading = READING_TEXT;
        warn(promotion, column, "stays text, since it has values that differ as 1.1 and 1.10 do",
             "{\"type\": \"number\"} or {\"type\": \"text\"}");
    }
    return true;
}

static void advise(const struct promotion *promotion, struct stored_column *column)
{
    enum obstacle obstacle = OBSTACLE_NONE;
    enum reading better = reading_choose(column->evidence, &obstacle);
    bool is_better = column->reading == READING_TEXT
                         ? reading_gives_numbers(better) ||
                               (better > READING_TEXT && (column->evidence & SAW_DATE_TO_REWRITE))
                         : better == READING_DECIMAL_COMMA;

    if (is_better || obstacle != OBSTACLE_NONE)
        warn(promotion, column,
             "keeps the values that an earlier pawl gave it, though its numbers or dates could be "
             "read better",
             settings_for(better, obstacle));
    if (better != READING_UNDECIDED)
        column->said |= SAID_BETTER_READING;
    if ((column->evidence & SAW_MISFIT) && !(column->said & SAID_MISFIT)) {
        warn(promotion, column,
             reading_gives_numbers(column->reading)
                 ? "holds numbers, but some values could not be read as one, and are kept as text"
                 : "holds dates, but some values could not be read as one, and are kept as sent",
             "a \"type\"");
        column->said |= SAID_MISFIT;
    }
}

static bool is_staged_otherwise(const struct stored_column *column)
{
    if (column->reading == READING_DECIMAL_COMMA)
        return true;
    if (reading_gives_numbers(column->reading))
        return column->staged_kinds & KIND_TEXT;
    if (column->reading == READING_TEXT)
        return column->staged_kinds & NUMBER_KINDS;
    return column->reading != READING_UNDECIDED &&
           (column->evidence & (SAW_MARKER | SAW_DATE_TO_REWRITE));
}

/* Adds a cell to new for the query's column, and gives what that changes in the row's hash. */
static uint64_t reread_cell(struct rereading *rereading, sqlite3_stmt *query, size_t index)
{
    const struct fields *fields = &rereading->destination->fields;
    size_t field = rereading->fields[index];
    struct stored_column *column = &rereading->destination->columns.of[field];
    const struct cell *old = rows_add_column(&rereading->old, field, query, (int)index + 2);

    if (old->kind == KIND_NULL ||
        (rereading->markers_only &&
         (old->kind != KIND_TEXT || !numeral_is_marker(cell_text(&rereading->old, old))))) {
        rows_add_column(&rereading->new, field, query, (int)index + 2);
        return 0;
    }

    struct cell *new = rows_add_cell(&rereading->new, field);

    if (old->kind != KIND_TEXT && reading_gives_numbers(column->reading) &&
        column->reading != READING_DECIMAL_COMMA) {
        *new = *old;
    } else {
        buffer_truncate(&rereading->text, 0);
        untyped_as_sent(&rereading->old, old, column->evidence, &rereading->text);
        untyped_read(&rereading->new, new, column->reading, buffer_text(&rereading->text));
    }
    column->staged_kinds |= new->kind;
    return rows_cell_hash(&rereading->new, fields, new, 0) -
           rows_cell_hash(&rereading->old, fields, old, 0);
}

static bool reread_row(struct rereading *rereading, sqlite3_stmt *query, sqlite3_stmt *update,
                       struct error *err)
{
    uint64_t change = 0;

    rows_clear(&rereading->old);
    rows_clear(&rereading->new);
    rows_begin(&rereading->old);
    rows_begin(&rereading->new);
    for (size_t i = 0; i < rereading->count; i++)
        change += reread_cell(rereading, query, i);
    if (change == 0)
        return true;
    sqlite3_bind_int64(update, 1, sqlite3_column_int64(query, 0));
    sqlite3_bind_int64(update, 2, (int64_t)((uint64_t)sqlite3_column_int64(query, 1) + change));
    for (size_t i = 0; i < rereading->count; i++)
        cell_bind(update, (int)i + 3, &rereading->new, &rereading->new.cells[i]);
    return db_step(update, err);
}

static bool reread_table(sqlite3 *db, struct rereading *rereading, const char *table,
                         struct error *err)
{
    AUTO(buffer_done) struct buffer names = {0};
    AUTO(buffer_done) struct buffer settings = {0};

    if (rereading->count == 0)
        return true;
    for (size_t i = 0; i < rereading->count; i++) {
        const char *name = rereading->destination->columns.of[rereading->fields[i]].name;

        db_format(&names, ", \"%w\"", name);
        db_format(&settings, "%s\"%w\" = ?%d", i > 0 ? ", " : "", name, (int)i + 3);
    }

    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *query =
        db_prepare(db, err, "SELECT _rowid_, _hash%s FROM \"%w\" NOT INDEXED", names.data, table);
    AUTO(sqlite3_finalize_at)
    sqlite3_stmt *update =
        query
            ? db_prepare(db, err, "UPDATE \"%w\" SET %s%s WHERE _rowid_ = ?1", table, settings.data,
                         columns_has_hash(rereading->destination) ? ", _hash = ?2" : "")
            : NULL;

    while (update && db_next(query)) {
        if (!reread_row(rereading, query, update, err))
            return false;
    }
    return update && db_finish(query, err);
}

static bool save_column(const struct promotion *promotion, size_t number, struct error *err)
{
    const struct destination *destination = promotion->destination;
    const struct stored_column *column = &destination->columns.of[number];
    enum column_type type = destination->fields.list[number].type;

    return db_run(promotion->db, err,
                  "UPDATE _pawl_columns SET declared_type = %Q, fingerprint = %lld, reading = %Q,"
                  " said = %d, released = %d, staged_kinds = %d"
                  " WHERE table_name = %Q AND column_name = %Q",
                  type == TYPE_NONE ? NULL : COLUMN_TYPE_WORDS[type - 1],
                  (int64_t)promotion->round->table->fingerprint,
                  column->reading == READING_UNDECIDED ? NULL : READING_WORDS[column->reading],
                  column->said, column->released, column->staged_kinds, destination->table->name,
                  column->name);
}

static bool settle_column(const struct promotion *promotion, size_t number,
                          struct rereading *staged, struct rereading *promoted, struct error *err)
{
    const struct fields *fields = &promotion->destination->fields;
    struct stored_column *column = &promotion->destination->columns.of[number];

    if (!fields->list[number].untyped) {
        column->reading = READING_UNDECIDED;
        column->released = false;
        return true;
    }
    if (column->reading != READING_UNDECIDED) {
        advise(promotion, column);
        return true;
    }
    if (!choose(promotion, column, err))
        return false;
    if (is_staged_otherwise(column)) {
        staged->fields[staged->count++] = (uint16_t)number;
        column->staged_kinds &= ~(unsigned)(NUMBER_KINDS | KIND_TEXT);
    }

    /* Earlier rounds may have brought nothing but markers, which were kept as they came. */
    if (column->reading > READING_TEXT && column->in_table && (column->kinds & KIND_TEXT))
        promoted->fields[promoted->count++] = (uint16_t)number;
    return true;
}

bool readings_settle(struct promotion *promotion, bool *reread, struct error *err)
{
    struct destination *destination = promotion->destination;
    struct columns *columns = &destination->columns;
    AUTO(rereading_free_at) struct rereading *staged = memory_zeroed(sizeof(*staged));
    AUTO(rereading_free_at) struct rereading *promoted = memory_zeroed(sizeof(*promoted));

    staged->destination = promoted->destination = destination;
    promoted->markers_only = true;
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->of[i].name && !settle_column(promotion, i, staged, promoted, err))
            return false;
    }
    *reread = staged->count > 0;
    if (!reread_table(promotion->db, staged, destination->staging_name, err) ||
        !reread_table(promotion->db, promoted, destination->table->name, err))
        return false;
    for (size_t i = 0; i < columns->count; i++) {
        columns->of[i].evidence = 0;
        if (columns->of[i].name && !save_column(promotion, i, err))
            return false;
    }
    return true;
}
