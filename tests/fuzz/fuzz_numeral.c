/* Input: the values of one column, a line each. */
#include "base/number.h"
#include "base/read/reading.h"
#include "fuzz.h"

static void check_numeral(struct text text, char decimal)
{
    struct numeral numeral;
    struct numeral again;

    if (!numeral_read(text, decimal, &numeral))
        return;
    REQUIRE(number_is(numeral_text(&numeral)) && strlen(numeral.spelling) == numeral.length);
    REQUIRE(numeral.length > NUMERAL_MAX ||
            (numeral_read(numeral_text(&numeral), '.', &again) &&
             text_equal(numeral_text(&numeral), numeral_text(&again))));
    REQUIRE(decimal == ',' || !number_is(text) || text_equal(text, numeral_text(&numeral)) ||
            number_compare(text, numeral_text(&numeral)) == 0);
}

/* The reading that a column's values choose fits each of them, whatever their order. */
static void check_column(const struct text *values, size_t count, bool are_cells)
{
    unsigned forward = 0;
    unsigned backward = 0;
    enum obstacle obstacle = OBSTACLE_NONE;

    for (size_t i = 0; i < count; i++) {
        forward = reading_weigh(forward, values[i], are_cells);
        backward = reading_weigh(backward, values[count - 1 - i], are_cells);
    }

    enum reading reading = reading_choose(forward, &obstacle);

    REQUIRE(reading == reading_choose(backward, &obstacle));
    for (size_t i = 0; i < count; i++) {
        struct text text = values[i];
        struct numeral scratch;
        enum meaning meaning = reading_apply(reading, &text, &scratch);

        REQUIRE(meaning != MEANS_NOTHING && (meaning != MEANS_NUMBER || number_is(text)));
    }
}

void fuzz_one(struct text input)
{
    AUTO(arena_done) struct arena arena = {0};
    struct text values[16];
    size_t count = 0;

    for (; input.length > 0 && count < COUNT_OF(values); count++) {
        values[count] = fuzz_take(&arena, &input, '\n');
        check_numeral(values[count], '.');
        check_numeral(values[count], ',');
    }
    check_column(values, count, true);
    check_column(values, count, false);
}
