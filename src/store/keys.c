#include "store/keys.h"

#include "base/memory.h"
#include "base/number.h"

#include <inttypes.h>

#define SEPARATOR "\xFF"
#define NULL_PART "\xFE"

static struct text text_of_argument(sqlite3_value *argument)
{
    bool is_null = sqlite3_value_type(argument) == SQLITE_NULL;
    const char *data = is_null ? "" : memory_check((void *)sqlite3_value_text(argument));

    return (struct text){data, (size_t)sqlite3_value_bytes(argument)};
}

static void give_text(sqlite3_context *call, struct text text)
{
    sqlite3_result_text(call, text.data, (int)text.length, SQLITE_TRANSIENT);
}

static void make_key(sqlite3_context *call, int count, sqlite3_value **parts)
{
    AUTO(buffer_done) struct buffer key = {0};
    int64_t integer = 0;

    for (int i = 0; i < count; i++) {
        buffer_add_string(&key, i > 0 ? SEPARATOR : "");
        buffer_add(&key, sqlite3_value_type(parts[i]) == SQLITE_NULL ? TEXT(NULL_PART)
                                                                     : text_of_argument(parts[i]));
    }
    if (count > 1)
        sqlite3_result_blob(call, key.data, (int)key.length, SQLITE_TRANSIENT);
    else if (number_integer(buffer_text(&key), &integer))
        sqlite3_result_int64(call, integer);
    else
        give_text(call, buffer_text(&key));
}

static void take_part(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    if (sqlite3_value_type(arguments[0]) != SQLITE_BLOB) {
        sqlite3_result_value(call, arguments[0]);
        return;
    }

    struct text rest = {memory_check((void *)sqlite3_value_blob(arguments[0])),
                        (size_t)sqlite3_value_bytes(arguments[0])};
    const char *end = memchr(rest.data, *SEPARATOR, rest.length);

    for (int before = sqlite3_value_int(arguments[1]); before > 0 && end; before--) {
        rest = text_after(rest, (size_t)(end + 1 - rest.data));
        end = memchr(rest.data, *SEPARATOR, rest.length);
    }
    if (!text_starts(rest, NULL_PART))
        give_text(call, (struct text){rest.data, end ? (size_t)(end - rest.data) : rest.length});
}

/* A table's name is the same in any letter case. */
static void make_owner(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    AUTO(buffer_done) struct buffer lower = {0};
    struct text table = text_of_argument(arguments[0]);
    uint64_t seed = text_hash(text_lower(table, buffer_extend(&lower, table.length)), 0);

    (void)count;
    sqlite3_result_int64(call, (int64_t)text_hash(text_of_argument(arguments[1]), seed));
}

static bool add_function(sqlite3 *db, const char *name, int arguments,
                         void (*function)(sqlite3_context *, int, sqlite3_value **))
{
    return sqlite3_create_function(db, name, arguments, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                                   function, NULL, NULL) == SQLITE_OK;
}

bool keys_add_functions(sqlite3 *db, struct error *err)
{
    return (add_function(db, "pawl_key", -1, make_key) &&
            add_function(db, "pawl_key_part", 2, take_part) &&
            add_function(db, "pawl_owner", 2, make_owner)) ||
           db_fail(db, err);
}

static void join_cells(const struct rows *rows, const struct row *row, size_t count,
                       const char *separator, const char *null, struct buffer *out)
{
    for (size_t i = 0; i < count; i++) {
        const struct cell *cell = &rows->cells[row->first_cell + i];

        buffer_add_string(out, i > 0 ? separator : "");
        if (cell->kind == KIND_INTEGER)
            buffer_printf(out, "%" PRId64, cell->integer);
        else
            buffer_add(out, cell->kind == KIND_NULL ? text_of(null) : cell_text(rows, cell));
    }
}

void keys_add_text(const struct rows *rows, const struct row *row, size_t count, struct buffer *out)
{
    join_cells(rows, row, count, SEPARATOR, NULL_PART, out);
}

void keys_bind(sqlite3_stmt *statement, int parameter, const struct rows *rows,
               const struct row *row, size_t count, struct buffer *scratch)
{
    if (count == 1) {
        cell_bind(statement, parameter, rows, &rows->cells[row->first_cell]);
        return;
    }
    buffer_truncate(scratch, 0);
    keys_add_text(rows, row, count, scratch);
    sqlite3_bind_blob(statement, parameter, scratch->data, (int)scratch->length, SQLITE_STATIC);
}

void keys_describe(const struct rows *rows, const struct row *row, size_t count, struct buffer *out)
{
    join_cells(rows, row, count, ", ", "null", out);
}
