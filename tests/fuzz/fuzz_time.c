/* Input: a time, a number or a duration; then, on a second line, a format. */
#include "base/duration.h"
#include "base/instant.h"
#include "base/read/calendar.h"
#include "fuzz.h"

#include <math.h>

static void check_reads_back(const char *written, int64_t instant, int64_t precision)
{
    int64_t again = 0;

    REQUIRE(instant_parse(text_of(written), &again));
    REQUIRE(again <= instant && instant - again < precision);
}

static void check_instant(int64_t instant, const char *format)
{
    char iso[INSTANT_ISO_SIZE];
    int64_t again = 0;

    instant_iso(instant, iso);
    check_reads_back(iso, instant, 1000);
    check_reads_back(instant_text(instant, NULL).string, instant, INSTANT_SECOND);
    check_reads_back(instant_text(instant, "%4Y-%m-%d %H:%M:%S.%f").string, instant, 1);
    check_reads_back(instant_text(instant, "%a, %d %b %4Y %T GMT").string, instant, INSTANT_SECOND);
    REQUIRE(instant_from_number(text_of(instant_text(instant, "epoch_ms").string), 1000, &again));
    REQUIRE(again <= instant && instant - again < 1000);
    REQUIRE(strlen(instant_text(instant, format).string) < sizeof(struct instant_text));
}

/* An offset can carry a time past the years that are written. */
static void check_written(int64_t instant)
{
    char text[CALENDAR_TEXT_SIZE];
    int year = instant_broken_down(instant).tm_year + 1900;

    calendar_write(instant, FORM_UTC, text);
    if (year > 0 && year < 9999)
        check_reads_back(text, instant, 1);
}

/* "2h5m" is read as 2h and 5m. */
static void check_duration(double seconds)
{
    struct duration_text shown = duration_text(seconds);
    double total = 0;

    for (const char *at = shown.string; *at;) {
        size_t digits = strspn(at, "0123456789.");
        struct text part = {at, digits + strspn(at + digits, "dhms")};
        double length = 0;

        REQUIRE(duration_parse(part, &length));
        total += length;
        at += part.length;
    }
    REQUIRE(seconds >= 0 && fabs(total - seconds) <= seconds * 0.051 + 0.001);
}

void fuzz_one(struct text input)
{
    AUTO(arena_done) struct arena arena = {0};
    struct text rest = input;
    struct text time = {input.data, fuzz_take(&arena, &rest, '\n').length};
    const char *format = fuzz_take(&arena, &rest, '\n').data;
    int64_t instant = 0;
    double seconds = 0;
    struct written_time written;

    if (instant_parse(time, &instant))
        check_instant(instant, format);
    for (int64_t unit = 1000; unit <= INSTANT_SECOND; unit *= 1000) {
        if (instant_from_number(time, unit, &instant))
            check_instant(instant, format);
    }
    if (calendar_read_as(time, format, &written) || calendar_read(time, ORDER_DAY_FIRST, &written))
        check_written(calendar_instant(&written));
    if (duration_parse(time, &seconds))
        check_duration(seconds);
}
