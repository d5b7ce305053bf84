#include "base/instant.h"

#include "base/memory.h"
#include "base/number.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>
#include <time.h>

/* 0000-01-01 and 10000-01-01. */
#define FIRST_INSTANT (INT64_C(-62167219200) * INSTANT_SECOND)
#define END_INSTANT (INT64_C(253402300800) * INSTANT_SECOND)

/* A time as it was written. */
struct civil {
    int year, month, day, hour, minute, second, microsecond;
    int minutes_east;
};

int64_t instant_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * INSTANT_SECOND + now.tv_nsec / 1000;
}

static bool starts_with_digit(struct text text)
{
    return text.length > 0 && text.data[0] >= '0' && text.data[0] <= '9';
}

/* Takes one character if it is among these. */
static bool take(struct text *text, const char *characters)
{
    bool found = text->length > 0 && text->data[0] && strchr(characters, text->data[0]);

    *text = text_after(*text, found);
    return found;
}

static void skip(struct text *text, const char *characters)
{
    while (take(text, characters))
        continue;
}

/* Takes up to most digits, and says how many there were. */
static int take_digits(struct text *text, int most, int *number)
{
    int count = 0;

    for (*number = 0; count < most && starts_with_digit(*text); count++) {
        *number = *number * 10 + (text->data[0] - '0');
        *text = text_after(*text, 1);
    }
    return count;
}

static bool take_word(struct text *text, struct text word)
{
    bool found =
        text->length >= word.length && strncasecmp(text->data, word.data, word.length) == 0;

    *text = text_after(*text, found ? word.length : 0);
    return found;
}

/* Takes a name, whole or its first three letters, and gives its place from 1; else 0. */
static int take_name(struct text *text, const char *const *names, int count)
{
    for (int i = 0; i < count; i++) {
        if (take_word(text, text_of(names[i])) || take_word(text, (struct text){names[i], 3})) {
            skip(text, " ,-");
            return i + 1;
        }
    }
    return 0;
}

static bool take_month(struct text *text, struct civil *time)
{
    static const char *const months[] = {"January",   "February", "March",    "April",
                                         "May",       "June",     "July",     "August",
                                         "September", "October",  "November", "December"};

    time->month = take_name(text, months, COUNT_OF(months));
    return time->month > 0;
}

static bool take_clock(struct text *text, struct civil *time)
{
    int hour_digits = take_digits(text, 2, &time->hour);
    bool colons = take(text, ":");

    if (hour_digits < (colons ? 1 : 2) || take_digits(text, 2, &time->minute) != 2)
        return false;
    if (!(colons ? take(text, ":") : starts_with_digit(*text)))
        return true;
    if (take_digits(text, 2, &time->second) != 2)
        return false;
    if (!take(text, ".,"))
        return true;

    int count = take_digits(text, 6, &time->microsecond);

    for (int i = count; i < 6; i++)
        time->microsecond *= 10;
    skip(text, "0123456789");
    return count > 0;
}

static bool take_offset(struct text *text, struct civil *time)
{
    int sign = text_starts(*text, "-") ? -1 : 1;
    int hours = 0;
    int minutes = 0;

    if (!take(text, "+-"))
        return true;
    if (take_digits(text, 2, &hours) != 2)
        return false;
    if ((take(text, ":") || starts_with_digit(*text)) && take_digits(text, 2, &minutes) != 2)
        return false;
    time->minutes_east = sign * (hours * 60 + minutes);
    return hours < 24 && minutes < 60;
}

/* The names are those of RFC 822, which RSS uses. */
static bool take_zone(struct text *text, struct civil *time)
{
    static const struct {
        const char *name;
        int hours;
    } zones[] = {{"Z", 0},    {"UTC", 0},  {"UT", 0},   {"GMT", 0},  {"EST", -5}, {"EDT", -4},
                 {"CST", -6}, {"CDT", -5}, {"MST", -7}, {"MDT", -6}, {"PST", -8}, {"PDT", -7}};

    skip(text, " ");
    for (size_t i = 0; i < COUNT_OF(zones); i++) {
        if (take_word(text, text_of(zones[i].name))) {
            time->minutes_east = zones[i].hours * 60;
            return zones[i].hours != 0 || take_offset(text, time);
        }
    }
    return take_offset(text, time);
}

static bool read_iso(struct text text, struct civil *time)
{
    if (take_digits(&text, 4, &time->year) != 4)
        return false;

    bool separated = take(&text, "-/");

    if (take_digits(&text, 2, &time->month) != 2 || take(&text, "-/") != separated ||
        take_digits(&text, 2, &time->day) != 2)
        return false;

    /* 20270102 is a plain number. */
    if (take(&text, "Tt ") ? !take_clock(&text, time) : !separated)
        return false;
    return take_zone(&text, time) && text.length == 0;
}

static bool take_year(struct text *text, struct civil *time)
{
    int digits = take_digits(text, 4, &time->year);

    if (digits == 2)
        time->year += time->year < 70 ? 2000 : 1900;
    skip(text, " ,");
    return digits == 2 || digits == 4;
}

/* "Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:37 1994" */
static bool read_worded(struct text text, struct civil *time)
{
    static const char *const weekdays[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                           "Friday", "Saturday", "Sunday"};

    take_name(&text, weekdays, COUNT_OF(weekdays));

    bool month_first = take_month(&text, time);

    if (take_digits(&text, 3, &time->day) > 2)
        return false;
    skip(&text, " ,-");
    if (!month_first && !take_month(&text, time))
        return false;
    if (text.length > 2 && text.data[2] == ':') {
        if (!take_clock(&text, time) || !take_zone(&text, time))
            return false;
        skip(&text, " ");
        return take_year(&text, time) && text.length == 0;
    }
    return take_year(&text, time) && (text.length == 0 || take_clock(&text, time)) &&
           take_zone(&text, time) && text.length == 0;
}

static bool to_instant(const struct civil *time, int64_t *instant)
{
    struct tm date = {
        .tm_year = time->year - 1900, .tm_mon = time->month - 1, .tm_mday = time->day};
    int64_t midnight = timegm(&date);
    int64_t minutes = time->hour * 60 + time->minute;

    /* timegm carries 30 February over into March. */
    if (date.tm_mon != time->month - 1 || date.tm_mday != time->day || time->minute > 59 ||
        time->second > 60 || minutes > INT64_C(24) * 60)
        return false;
    minutes -= time->minutes_east;
    *instant = (midnight + minutes * 60 + time->second) * INSTANT_SECOND + time->microsecond;
    return true;
}

bool instant_parse(struct text text, int64_t *instant)
{
    struct civil iso = {0};
    struct civil worded = {0};

    text = text_trim(text);
    if (read_iso(text, &iso))
        return to_instant(&iso, instant);
    return read_worded(text, &worded) && to_instant(&worded, instant);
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

static int microseconds_of(int64_t instant)
{
    return (int)(instant - round_down(instant, INSTANT_SECOND) * INSTANT_SECOND);
}

static struct tm broken_down(int64_t instant)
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
            length += (size_t)snprintf(end, room, "%06d", microseconds_of(instant));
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
    struct tm time = broken_down(instant);
    locale_t plain = memory_check(newlocale(LC_ALL_MASK, "C", NULL));

    text.string[strftime_l(text.string, sizeof(text.string), pattern.string, &time, plain)] = '\0';
    freelocale(plain);
    return text;
}

void instant_format(struct buffer *out, int64_t instant, const char *format)
{
    buffer_add_string(out, instant_text(instant, format).string);
}
