#include "base/duration.h"
#include "base/instant.h"
#include "support.h"

#include <stdlib.h>
#include <time.h>

static const char *const spellings[][2] = {
    {"1994-11-06T08:49:37Z", "1994-11-06T08:49:37.000Z"},
    {" 1994-11-06 08:49:37.1239999999 ", "1994-11-06T08:49:37.123Z"},
    {"1994-11-06t08:49:37,5z", "1994-11-06T08:49:37.500Z"},
    {"1994-11-06T08:49+05:30", "1994-11-06T03:19:00.000Z"},
    {"1994-11-06 23:49:37 -0130", "1994-11-07T01:19:37.000Z"},
    {"1994-11-06 08:49:37+02", "1994-11-06T06:49:37.000Z"},
    {"1994/11/06 08:49:37 UTC", "1994-11-06T08:49:37.000Z"},
    {"19941106T084937Z", "1994-11-06T08:49:37.000Z"},
    {"2024-02-29", "2024-02-29T00:00:00.000Z"},
    {"0001-01-01T00:00:00Z", "0001-01-01T00:00:00.000Z"},
    {"1969-12-31T23:59:59.9999Z", "1969-12-31T23:59:59.999Z"},
    {"2016-12-31T23:59:60Z", "2017-01-01T00:00:00.000Z"},
    {"Sun, 06 Nov 1994 08:49:37 GMT", "1994-11-06T08:49:37.000Z"},
    {"Sunday, 06-Nov-94 08:49:37 GMT", "1994-11-06T08:49:37.000Z"},
    {"Sun Nov  6 08:49:37 1994", "1994-11-06T08:49:37.000Z"},
    {"Sun Nov 06 08:49:37 +0100 1994", "1994-11-06T07:49:37.000Z"},
    {"6 nov 1994 8:49 EST", "1994-11-06T13:49:00.000Z"},
    {"Sun, 06 Nov 1994 08:49:37 GMT+0100", "1994-11-06T07:49:37.000Z"},
    {"November 6, 1994", "1994-11-06T00:00:00.000Z"},
    {"Sept. 3rd, 2027 at 8:49 PM", "2027-09-03T20:49:00.000Z"},
    {"6 Nov 1994 12:05 am CEST", "1994-11-05T22:05:00.000Z"},
    {"2026-03-02 10:00:00 CET", "2026-03-02T09:00:00.000Z"},
    {"2026-03-02 10:00:00 GMT+7", "2026-03-02T03:00:00.000Z"},
    {"Mon, 2 Mar 2026 10:00:00 +1100 (AEDT)", "2026-03-01T23:00:00.000Z"},
    {"/Date(1772445600000+0100)/", "2026-03-02T10:00:00.000Z"},
    {"2027年1月3日", "2027-01-03T00:00:00.000Z"},
    {"13.01.2027 10:00", "2027-01-13T10:00:00.000Z"},
    {"1/13/2027", "2027-01-13T00:00:00.000Z"},
};

START_TEST(reads_the_ordinary_spellings)
{
    int64_t instant = 0;
    char iso[INSTANT_ISO_SIZE];

    ck_assert_msg(instant_parse(text_of(spellings[_i][0]), &instant), "%s", spellings[_i][0]);
    instant_iso(instant, iso);
    ck_assert_str_eq(iso, spellings[_i][1]);
}

static const char *const non_times[] = {
    "",
    "1700000000",
    "20240101",
    "2024",
    "2023-02-29",
    "2024-13-01",
    "2024-01-00",
    "2024-01-01T25:00",
    "2024-01-01T10:60",
    "2024-01-01T10",
    "2024-01-01T10:00:00+25:00",
    "01/02/2024",
    "Nov 1994",
    "6 Nov 1994 08:49 IST",
    "6 Nov 1994 08:49 Mon",
    "6 Nov 1994 13:49 PM",
    "01/02/24",
    "2024-01-01x",
};

START_TEST(refuses_what_is_no_certain_time)
{
    int64_t instant = 0;

    ck_assert_msg(!instant_parse(text_of(non_times[_i]), &instant), "%s", non_times[_i]);
}

START_TEST(reads_numbers_exactly)
{
    int64_t instant = 0;

    ck_assert(instant_from_number(TEXT("1700000000.000123"), INSTANT_SECOND, &instant));
    ck_assert_int_eq(instant, 1700000000000123);
    ck_assert(instant_from_number(TEXT("253402300799999"), 1000, &instant));
    ck_assert_int_eq(instant, 253402300799999000);
    ck_assert(!instant_from_number(TEXT("1700000000000"), INSTANT_SECOND, &instant));
    ck_assert(!instant_from_number(TEXT("1e999"), 1, &instant));
    ck_assert(!instant_from_number(TEXT("12 "), 1, &instant));
}

START_TEST(formats_in_utc_and_rounds_down)
{
    setenv("TZ", "XXX-9", 1);
    tzset();
    ck_assert_pstr_eq(arena_printf(&arena, "%s", instant_text(-1, "epoch").string), "-1");

    struct instant_text milliseconds = instant_text(1999, "epoch_ms");
    struct instant_text pattern = instant_text(86400000042, "%a %H %s.%f %%s");

    ck_assert_str_eq(milliseconds.string, "1");
    ck_assert_str_eq(pattern.string, "Fri 00 86400.000042 %s");
}

START_TEST(reads_back_what_it_writes)
{
    static const char *const formats[] = {NULL, "%a, %d %b %Y %T GMT", "%c", "%Y%m%dT%H%M%S%z"};

    for (int i = 0; i < 2000; i++) {
        int64_t instant = ((int64_t)random_below(20000000000) - 10000000000) * INSTANT_SECOND;
        struct instant_text text = instant_text(instant + 999999, formats[i % COUNT_OF(formats)]);
        int64_t again = 0;

        ck_assert_msg(instant_parse(text_of(text.string), &again) && again == instant, "%s",
                      text.string);
    }
}

static const char *const durations[][2] = {
    {"0", "0s"},        {"250ms", "250ms"}, {"1.5", "1.5s"},   {"0.9996", "1s"}, {"59.7s", "1m"},
    {"250 s", "4m10s"}, {"125m", "2h5m"},   {"23.999h", "1d"}, {"76h", "3d4h"},  {"7d", "7d"},
};

START_TEST(reads_and_writes_durations)
{
    double seconds = -1;

    ck_assert(duration_parse(text_of(durations[_i][0]), &seconds));

    struct duration_text text = duration_text(seconds);

    ck_assert_str_eq(text.string, durations[_i][1]);
}

static const char *const non_durations[] = {"", "s", "-1", "5M", "1h30m", "1e99", "nan"};

START_TEST(refuses_what_is_no_duration)
{
    double seconds = 0;

    ck_assert(!duration_parse(text_of(non_durations[_i]), &seconds));
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_the_ordinary_spellings, 0, COUNT_OF(spellings));
    tcase_add_loop_test(tests, refuses_what_is_no_certain_time, 0, COUNT_OF(non_times));
    tcase_add_test(tests, reads_numbers_exactly);
    tcase_add_test(tests, formats_in_utc_and_rounds_down);
    tcase_add_test(tests, reads_back_what_it_writes);
    tcase_add_loop_test(tests, reads_and_writes_durations, 0, COUNT_OF(durations));
    tcase_add_loop_test(tests, refuses_what_is_no_duration, 0, COUNT_OF(non_durations));
}
