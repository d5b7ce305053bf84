/* pawl's values as SQLite's, and back. */
#include "base/json.h"
#include "base/memory.h"
#include "base/number.h"
#include "expr/sql/private.h"

/* How SQLite's JSON functions mark their results. */
enum { JSON_SUBTYPE = 'J' };

int sql_bind_value(sqlite3_stmt *statement, int index, const struct value *value,
                   struct arena *arena)
{
    int64_t integer = 0;

    if (!value || value->type == VALUE_NULL)
        return sqlite3_bind_null(statement, index);
    if (value->type == VALUE_TRUE || value->type == VALUE_FALSE)
        return sqlite3_bind_int(statement, index, value->type == VALUE_TRUE);
    if (value->type == VALUE_NUMBER && number_integer(value->text, &integer))
        return sqlite3_bind_int64(statement, index, integer);

    /* An integer that is too long for SQLite is an identifier, and keeps its digits as text. */
    if (value->type == VALUE_NUMBER &&
        (strpbrk(value->text.data, ".eE") || text_is(value->text, "-0")))
        return sqlite3_bind_double(statement, index, number_real(value->text));

    struct text text = json_plain(arena, value);

    return sqlite3_bind_text64(statement, index, text.data, text.length, SQLITE_STATIC,
                               SQLITE_UTF8);
}

const struct value *sql_read_value(sqlite3_value *result, struct arena *arena)
{
    switch (sqlite3_value_type(result)) {
    case SQLITE_NULL:
        return value_new(arena, VALUE_NULL);
    case SQLITE_INTEGER:
        return value_integer(arena, sqlite3_value_int64(result));
    case SQLITE_FLOAT:
        return value_real(arena, sqlite3_value_double(result));
    default:
        break;
    }

    bool is_json = sqlite3_value_subtype(result) == JSON_SUBTYPE;
    const char *bytes = sqlite3_value_blob(result);
    size_t length = (size_t)sqlite3_value_bytes(result);
    struct text text = length > 0 ? (struct text){memory_check((void *)bytes), length} : TEXT("");
    struct json_fault fault;

    if (text_find_invalid(text))
        return NULL;

    const struct value *string = value_string(arena, text);
    const struct value *parsed =
        is_json ? json_try_parse(arena, string->text, JSON_WHOLE, &fault) : NULL;

    return parsed ? parsed : string;
}
