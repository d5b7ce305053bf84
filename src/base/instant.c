#include "base/instant.h"

#include "base/number.h"
#include "base/read/calendar.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

/* 0000-01-01 and 10000-01-01. */
#define FIRST_INSTANT (INT64_C(-62167219200) * INSTANT_SECOND)
#define END_INSTANT (INT64_C(253402300800) * INSTANT_SECOND)

int64_t instant_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * INSTANT_SECOND + now.tv_nsec / 1000;
}

bool instant_parse(struct text text, int64_t *instant)
{
    struct written_time time;

    if (!calendar_read(text, ORDER_UNKNOWN, &time))
        return false;
    *instant = calendar_instant(&time);
    return true;
}

bool instant_from_number(struct text text, int64_t unit, int64_t *instant)
{
    int64_t whole = 0;

    if (!number_is(text))
        return false;

    bool exact = number_integer(text, &whole);
    double microseconds = (exact ? (double)whole : number_real(text)) * (double)unit;

    if (microseconds < (double)FIRST_INSTANT || microseconds >= (double)END_INSTANT)
        return false;
    *instant = exact ? whole * unit : llround(microseconds);
    return true;
}

static int64_t round_down(int64_t instant, int64_t unit)
{
    return instant / unit - (instant % unit < 0);
}

int instant_microseconds(int64_t instant)
{
    return (int)(instant - round_down(instant, INSTANT_SECOND) * INSTANT_SECOND);
}

struct tm instant_broken_down(int64_t instant)
{
    time_t seconds = round_down(MIN(MAX(instant, FIRST_INSTANT), END_INSTANT - 1), INSTANT_SECOND);
    struct tm time;

    gmtime_r(&seconds, &time);
    return time;
}

void instant_iso(int64_t instant, char iso[INSTANT_ISO_SIZE])
{
    struct instant_text text = instant_text(instant, "%4Y-%m-%dT%H:%M:%S.%f");

    memcpy(iso, text.string, INSTANT_ISO_SIZE - 2);
    iso[INSTANT_ISO_SIZE - 2] = 'Z';
    iso[INSTANT_ISO_SIZE - 1] = '\0';
}

/* Fills in %f, which strftime has not got, and %s, which it would take as local time. */
static struct instant_text fill_numbers(int64_t instant, const char *format)
{
    struct instant_text pattern = {""};
    size_t length = 0;

    while (*format && length < sizeof(pattern.string)) {
        char *end = pattern.string + length;
        size_t room = sizeof(pattern.string) - length;
        int width = format[0] == '%' && format[1] ? 2 : 1;

        if (width == 2 && format[1] == 's')
            length += (size_t)snprintf(end, room, "%" PRId64, round_down(instant, INSTANT_SECOND));
        else if (width == 2 && format[1] == 'f')
            length += (size_t)snprintf(end, room, "%06d", instant_microseconds(instant));
        else
            length += (size_t)snprintf(end, room, "%.*s", width, format);
        format += width;
    }
    return length < sizeof(pattern.string) ? pattern : (struct instant_text){""};
}

struct instant_text instant_text(int64_t instant, const char *format)
{
    struct instant_text text;

    if (format && (strcmp(format, "epoch") == 0 || strcmp(format, "epoch_ms") == 0)) {
        int64_t unit = strcmp(format, "epoch") == 0 ? INSTANT_SECOND : 1000;

        snprintf(text.string, sizeof(text.string), "%" PRId64, round_down(instant, unit));
        return text;
    }

    struct instant_text pattern = fill_numbers(instant, format ? format : "%4Y-%m-%dT%H:%M:%SZ");
    struct tm time = instant_broken_down(instant);

    text.string[strftime_l(text.string, sizeof(text.string), pattern.string, &time,
                           text_c_locale())] = '\0';
    return text;
}

void instant_format(struct buffer *out, int64_t instant, const char *format)
{
    buffer_add_string(out, instant_text(instant, format).string);
}
