/* Input: a JSON text. SQLite's strict parser gives the second opinion. */
#include "base/number.h"
#include "fuzz.h"

#include <sqlite3.h>

DEFINE_AUTO(sqlite3_stmt, sqlite3_finalize)

static bool sqlite_accepts(struct text json)
{
    static sqlite3 *db;
    AUTO(sqlite3_finalize_at) sqlite3_stmt *query = NULL;

    REQUIRE(db || sqlite3_open(":memory:", &db) == SQLITE_OK);
    sqlite3_prepare_v2(db, "SELECT json_valid(?)", -1, &query, NULL);
    sqlite3_bind_text(query, 1, json.data, (int)json.length, SQLITE_STATIC);
    REQUIRE(sqlite3_step(query) == SQLITE_ROW);
    return sqlite3_column_int(query, 0);
}

/* The same value as another format's decoder would build it, with no source to print from. */
static struct value *without_source(struct arena *arena, const struct value *value)
{
    struct value *copy = value_new(arena, value->type);

    copy->name = value->name;
    copy->text = value->text;
    VALUE_FOR_EACH(child, value)
        value_append(copy, without_source(arena, child));
    return copy;
}

static void check_printing(struct arena *arena, const struct value *value)
{
    struct text printed = json_print(arena, value);
    struct error err;
    const struct value *again = json_parse(arena, printed, JSON_WHOLE, &err);

    REQUIRE(sqlite_accepts(printed));
    REQUIRE(fuzz_same_value(value, again));
    REQUIRE(text_equal(printed, json_print(arena, again)));
}

/* Rounding to doubles may make two numbers equal, but never changes their order. */
static void check_numbers(const struct value *container)
{
    VALUE_FOR_EACH(a, container) {
        const struct value *b = a->next;

        REQUIRE(a->type != VALUE_NUMBER || number_is(a->text));
        if (a->type != VALUE_NUMBER || !value_is(b, VALUE_NUMBER))
            continue;

        int order = number_compare(a->text, b->text);

        REQUIRE(order == -number_compare(b->text, a->text));
        REQUIRE(number_real(a->text) >= number_real(b->text) || order < 0);
        REQUIRE(number_real(a->text) <= number_real(b->text) || order > 0);
    }
}

void fuzz_one(struct text input)
{
    if (!fuzz_is_utf8(input))
        return;

    AUTO(arena_done) struct arena arena = {0};
    struct error err;
    const struct value *whole = json_parse(&arena, input, JSON_WHOLE, &err);

    for (int levels = 0; levels < 3; levels++) {
        const struct value *folded = json_parse(&arena, input, levels, &err);

        REQUIRE(fuzz_same_value(whole, folded));
        REQUIRE(fuzz_same_value(whole, json_unfold(&arena, folded, JSON_WHOLE)));
    }
    if (!whole) {
        REQUIRE(!sqlite_accepts(input) || strstr(err.message, "NUL") ||
                strstr(err.message, "limit"));
        return;
    }
    check_printing(&arena, whole);
    check_printing(&arena, without_source(&arena, whole));
    check_numbers(whole);
}
