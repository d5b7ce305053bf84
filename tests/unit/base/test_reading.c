#include "base/number.h"
#include "base/read/calendar.h"
#include "base/read/numeral.h"
#include "support.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

START_TEST(numbers_come_back_from_any_style)
{
    static const struct {
        const char *before, *group, *decimal, *after;
    } styles[] = {{"", ",", ".", ""},  {"£", ",", ".", ""},    {"", ".", ",", " €"},
                  {"", " ", ",", "%"}, {"CHF ", "'", ".", ""}, {" ", "\u202F", ",", " "}};

    for (int i = 0; i < 5000; i++) {
        AUTO(buffer_done) struct buffer written = {0};
        AUTO(buffer_done) struct buffer wanted = {0};
        __auto_type style = styles[random_below(COUNT_OF(styles))];
        const char *sign = random_below(2) ? "-" : "";
        uint64_t first = 1 + random_below(999);
        uint64_t fraction = random_below(10000);
        struct numeral numeral;

        buffer_printf(&written, "%s%s%" PRIu64, style.before, sign, first);
        buffer_printf(&wanted, "%s%" PRIu64, sign, first);
        for (uint64_t groups = random_below(5); groups > 0; groups--) {
            uint64_t group = random_below(1000);

            buffer_printf(&written, "%s%03" PRIu64, style.group, group);
            buffer_printf(&wanted, "%03" PRIu64, group);
        }
        buffer_printf(&written, "%s%" PRIu64 "%s", style.decimal, fraction, style.after);
        buffer_printf(&wanted, ".%" PRIu64, fraction);
        ck_assert_msg(numeral_read(buffer_text(&written), *style.decimal, &numeral), "%s",
                      written.data);
        ck_assert_str_eq(numeral.spelling, wanted.data);
    }
}

START_TEST(a_shortest_spelling_is_the_first_that_reads_back)
{
    int found = 0;

    for (int i = 0; i < 4000; i++) {
        double real = ldexp((double)random_below(UINT64_C(1) << 53), -(int)random_below(70));
        bool is_first = true;

        for (int decimals = 1; decimals < NUMBER_SHORTEST_MAX; decimals++) {
            char text[64];

            snprintf(text, sizeof(text), "%.*f", decimals, real);
            if (number_real(text_of(text)) != real)
                continue;

            bool is_shortest = number_is_shortest(text_of(text), real);

            ck_assert_msg(is_first || !is_shortest, "%s", text);
            found += is_shortest;
            is_first = false;
        }
    }
#ifdef __SIZEOF_INT128__
    ck_assert_int_gt(found, 3000);

    /* It reads as the same double as 0.30000000000000004, which is nearer. */
    ck_assert(!number_is_shortest(TEXT("0.30000000000000005"), 0.30000000000000004));
#endif
}

static const char *const non_numbers[] = {"",    ".",   "5k",  "1,2,3", "1.2.3",      "0,125.5",
                                          "5.",  "--5", "(5",  "5 kg",  "1e+",        "0x10",
                                          "1 2", "$",   "1-2", "inf",   "1,234 567.5"};

START_TEST(refuses_what_is_no_number)
{
    struct numeral numeral;

    ck_assert_msg(numeral_read_either(text_of(non_numbers[_i]), &numeral) == NUMERAL_NONE, "%s",
                  non_numbers[_i]);
}

START_TEST(times_come_back_from_any_style)
{
    static const char *const formats[] = {
        "%d/%m/%Y %H:%M:%S.%f",        "%Y年%m月%d日 %H:%M:%S.%f", "%B %d, %Y at %I:%M:%S.%f %p",
        "%a, %d %b %Y %H:%M:%S.%f %Z", "%d.%m.%Y, %H:%M:%S.%f %z", "%Y%m%dT%H%M%S.%f",
    };

    for (int i = 0; i < 3000; i++) {
        const char *format = formats[random_below(COUNT_OF(formats))];
        int64_t instant = ((int64_t)random_below(20000000000) - 10000000000) * INSTANT_SECOND +
                          (int64_t)random_below(1000000);
        struct instant_text text = instant_text(instant, format);
        struct written_time time = {0};
        char iso[CALENDAR_TEXT_SIZE];

        ck_assert_msg(calendar_read(text_of(text.string), ORDER_DAY_FIRST, &time) &&
                          calendar_instant(&time) == instant,
                      "%s", text.string);
        ck_assert_msg(calendar_read_as(text_of(text.string), format, &time) &&
                          calendar_instant(&time) == instant,
                      "%s as %s", text.string, format);
        ck_assert(calendar_read(calendar_write(instant, FORM_UTC, iso), ORDER_UNKNOWN, &time));
        ck_assert_int_eq(calendar_instant(&time), instant);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, numbers_come_back_from_any_style);
    tcase_add_test(tests, a_shortest_spelling_is_the_first_that_reads_back);
    tcase_add_loop_test(tests, refuses_what_is_no_number, 0, COUNT_OF(non_numbers));
    tcase_add_test(tests, times_come_back_from_any_style);
}
