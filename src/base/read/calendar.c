/* strptime knows the names and orders of a date's parts, and libcurl the names of zones. The clock
 * and ISO 8601 are read here, since neither library takes a fraction of a second. */
#include "base/read/calendar.h"

#include <curl/curl.h>
#include <stdio.h>
#include <strings.h>

enum { TEXT_MAX = 127, HOUR = 3600, DAY = 24 * HOUR };

static const char LETTERS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/* A time as far as it has been read. */
struct scan {
    const char *at;
    struct tm parts;
    int microsecond, seconds_east;
    bool has_clock, has_zone;
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool take(struct scan *scan, char c)
{
    bool found = *scan->at == c;

    scan->at += found;
    return found;
}

static void skip(struct scan *scan, const char *characters)
{
    if (*scan->at)
        scan->at += strspn(scan->at, characters);
}

static bool take_word(struct scan *scan, const char *word)
{
    bool found = strncasecmp_l(scan->at, word, strlen(word), text_c_locale()) == 0;

    scan->at += found ? strlen(word) : 0;
    return found;
}

/* Takes up to most digits, and says how many there were. */
static int take_digits(struct scan *scan, int most, int *number)
{
    int count = 0;

    for (*number = 0; count < most && is_digit(*scan->at); count++)
        *number = *number * 10 + (*scan->at++ - '0');
    return count;
}

static bool take_pattern(struct scan *scan, const char *pattern)
{
    const char *end = strptime_l(scan->at, pattern, &scan->parts, text_c_locale());

    scan->at = end ? end : scan->at;
    return end != NULL;
}

static bool take_fraction(struct scan *scan)
{
    int count = take_digits(scan, 6, &scan->microsecond);

    for (int i = count; i < 6; i++)
        scan->microsecond *= 10;
    skip(scan, "0123456789");
    return count > 0;
}

static bool take_half_of_day(struct scan *scan)
{
    bool morning = take_word(scan, "am") || take_word(scan, "a.m.");

    if (scan->parts.tm_hour > 12 || !(morning || take_word(scan, "pm") || take_word(scan, "p.m.")))
        return false;
    scan->parts.tm_hour = scan->parts.tm_hour % 12 + (morning ? 0 : 12);
    return true;
}

static bool take_clock(struct scan *scan)
{
    struct tm *parts = &scan->parts;
    int hour_digits = take_digits(scan, 2, &parts->tm_hour);
    bool colons = take(scan, ':');

    scan->has_clock = true;
    if (hour_digits < (colons ? 1 : 2) || take_digits(scan, 2, &parts->tm_min) != 2)
        return false;
    if ((colons ? take(scan, ':') : is_digit(*scan->at)) &&
        (take_digits(scan, 2, &parts->tm_sec) != 2 ||
         ((take(scan, '.') || take(scan, ',')) && !take_fraction(scan))))
        return false;
    skip(scan, " ");
    if (*scan->at && strchr("aApP", *scan->at))
        take_half_of_day(scan);
    return true;
}

/* After a name, as in GMT+7, one digit will do. */
static bool take_offset(struct scan *scan, bool named)
{
    int sign = *scan->at == '-' ? -1 : 1;
    int hours = 0;
    int minutes = 0;

    if (!take(scan, '+') && !take(scan, '-'))
        return true;
    if (take_digits(scan, 2, &hours) < (named ? 1 : 2))
        return false;
    if ((take(scan, ':') || is_digit(*scan->at)) && take_digits(scan, 2, &minutes) != 2)
        return false;
    scan->seconds_east = sign * (hours * HOUR + minutes * 60);
    scan->has_zone = true;
    return hours < 24 && minutes < 60;
}

static bool look_up_zone(struct text name, int *seconds_east)
{
    /* Common ones that libcurl lacks. IST is in neither list, since three countries use it. */
    static const struct {
        const char *name;
        int minutes;
    } more[] = {{"UT", 0},     {"WEST", 60},  {"EEST", 180}, {"MSK", 180},   {"SAST", 120},
                {"HKT", 480},  {"SGT", 480},  {"KST", 540},  {"AWST", 480},  {"ACST", 570},
                {"ACDT", 630}, {"AEST", 600}, {"AEDT", 660}, {"AKST", -540}, {"AKDT", -480},
                {"BRT", -180}, {"WAT", 60},   {"CAT", 120},  {"EAT", 180}};
    char date[40];

    for (size_t i = 0; i < COUNT_OF(more); i++) {
        if (text_is_word(name, more[i].name)) {
            *seconds_east = more[i].minutes * 60;
            return true;
        }
    }

    /* libcurl would take a single letter too, whose sign the RFCs disagree on. */
    if (name.length < 3 || name.length > 4)
        return false;
    snprintf(date, sizeof(date), "Sat, 03 Jan 1970 00:00:00 %.*s", TEXT_ARGS(name));

    time_t midnight = curl_getdate(date, NULL);

    *seconds_east = (int)((time_t)2 * DAY - midnight);
    return midnight != -1;
}

/* True if there is none, too. */
static bool take_zone(struct scan *scan)
{
    skip(scan, " ");
    if ((*scan->at == 'Z' || *scan->at == 'z') && !scan->at[1]) {
        scan->at++;
        return scan->has_zone = true;
    }

    struct text name = {scan->at, *scan->at > '9' ? strspn(scan->at, LETTERS) : 0};

    if (name.length == 0)
        return take_offset(scan, false);
    scan->at += name.length;
    scan->has_zone = true;
    return look_up_zone(name, &scan->seconds_east) &&
           (scan->seconds_east != 0 || take_offset(scan, true));
}

/* Mail and JavaScript name the zone again, as in +0100 (CET). */
static bool is_at_end(struct scan *scan)
{
    skip(scan, " ");
    return !*scan->at || (scan->has_zone && *scan->at == '(' &&
                          strchr(scan->at, ')') == scan->at + strlen(scan->at) - 1);
}

/* What may follow a date. */
static bool take_rest(struct scan *scan)
{
    if (is_digit(*scan->at))
        return false;
    if (!take(scan, 'T') && !take(scan, 't')) {
        skip(scan, " ,");
        if (*scan->at == 'a')
            take_word(scan, "at ");
        if (!is_digit(*scan->at))
            return take_zone(scan) && is_at_end(scan);
    }
    return take_clock(scan) && take_zone(scan) && is_at_end(scan);
}

static bool read_iso(struct scan *scan)
{
    struct tm *parts = &scan->parts;

    if (take_digits(scan, 4, &parts->tm_year) != 4)
        return false;

    bool separated = take(scan, '-');

    if (take_digits(scan, 2, &parts->tm_mon) != 2 || take(scan, '-') != separated ||
        take_digits(scan, 2, &parts->tm_mday) != 2)
        return false;
    parts->tm_year -= 1900;
    parts->tm_mon--;

    /* 20270102 is a plain number. */
    return take_rest(scan) && (separated || scan->has_clock);
}

static bool take_year(struct scan *scan)
{
    int year = 0;
    int digits = take_digits(scan, 4, &year);

    scan->parts.tm_year = digits == 2 ? year + (year < 70 ? 100 : 0) : year - 1900;
    return digits == 2 || digits == 4;
}

static bool take_month(struct scan *scan)
{
    if (!take_pattern(scan, "%b"))
        return false;
    if (scan->parts.tm_mon == 8)
        take(scan, 't');
    skip(scan, " ,-./");
    return true;
}

/* "Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:37 1994" */
static bool read_worded(struct scan *scan)
{
    if (take_pattern(scan, "%a"))
        skip(scan, " ,.");

    bool month_first = take_month(scan);

    if (take_digits(scan, 3, &scan->parts.tm_mday) > 2)
        return false;
    (void)(take_word(scan, "st") || take_word(scan, "nd") || take_word(scan, "rd") ||
           take_word(scan, "th"));
    skip(scan, " ,-./");
    if (!month_first && !take_month(scan))
        return false;
    if (strcspn(scan->at, ":") != 2 || !scan->at[2])
        return take_year(scan) && take_rest(scan);
    if (!take_clock(scan) || !take_zone(scan))
        return false;
    skip(scan, " ");
    return take_year(scan) && !*scan->at;
}

static bool finish(const struct scan *scan, struct written_time *time)
{
    const struct tm *parts = &scan->parts;
    struct tm date = {
        .tm_year = parts->tm_year, .tm_mon = parts->tm_mon, .tm_mday = parts->tm_mday};
    int64_t midnight = timegm(&date);
    int seconds = parts->tm_hour * HOUR + parts->tm_min * 60;

    /* timegm carries 30 February over into March. */
    if (date.tm_mon != parts->tm_mon || date.tm_mday != parts->tm_mday || parts->tm_min > 59 ||
        parts->tm_sec > 60 || seconds > DAY)
        return false;
    *time = (struct written_time){(midnight + seconds + parts->tm_sec) * INSTANT_SECOND +
                                      scan->microsecond,
                                  scan->seconds_east, scan->has_clock, scan->has_zone};
    return true;
}

/* A year of two digits could as well be the day, so it is not taken. */
static bool read_by_any(const char *text, const char *const *patterns, struct written_time *time)
{
    for (; *patterns; patterns++) {
        struct scan scan = {.at = text};

        if (take_pattern(&scan, *patterns) && scan.parts.tm_year + 1900 >= 1000 && take_rest(&scan))
            return finish(&scan, time);
    }
    return false;
}

static bool read_numbered(const char *text, enum date_order order, struct written_time *time)
{
    static const char *const year_first[] = {
        "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%b-%d", "%Y年%m月%d日", "%Y년 %m월 %d일", NULL};
    static const char *const day_first[] = {"%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", NULL};
    static const char *const month_first[] = {"%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y", NULL};
    struct written_time other;

    if (strspn(text, "0123456789") == 4)
        return read_by_any(text, year_first, time);
    if (order != ORDER_UNKNOWN)
        return read_by_any(text, order == ORDER_DAY_FIRST ? day_first : month_first, time);
    if (!read_by_any(text, day_first, time))
        return read_by_any(text, month_first, time);
    return !read_by_any(text, month_first, &other) || other.local == time->local;
}

static bool read_epoch(struct text number, int64_t unit, struct written_time *time)
{
    *time = (struct written_time){.has_clock = true, .has_zone = true};
    return instant_from_number(number, unit, &time->local);
}

/* The number is in UTC, and an offset only says where the writer was. */
static bool read_dotnet(struct scan *scan, struct written_time *time)
{
    const char *number = scan->at;

    take(scan, '-');
    skip(scan, "0123456789");
    if (!read_epoch((struct text){number, (size_t)(scan->at - number)}, 1000, time) ||
        !take_offset(scan, false))
        return false;
    time->seconds_east = scan->seconds_east;
    time->local += scan->seconds_east * INSTANT_SECOND;
    return strcmp(scan->at, ")/") == 0;
}

static bool copy_text(struct text text, char copy[TEXT_MAX + 1])
{
    text = text_trim(text);
    if (text.length == 0 || text.length > TEXT_MAX || memchr(text.data, '\0', text.length))
        return false;
    memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return true;
}

bool calendar_read(struct text text, enum date_order order, struct written_time *time)
{
    char copy[TEXT_MAX + 1] = "";
    struct scan scan = {.at = copy};

    if (!copy_text(text, copy))
        return false;
    if (copy[0] == '/')
        return take_word(&scan, "/Date(") && read_dotnet(&scan, time);
    if (read_iso(&scan))
        return finish(&scan, time);
    if (is_digit(copy[0]) && read_numbered(copy, order, time))
        return true;
    scan = (struct scan){.at = copy};
    return read_worded(&scan) && finish(&scan, time);
}

/* The first conversion that strptime lacks or reads to no effect, or else the end of format. %p
 * is among them because it acts on an hour that an earlier call may have read. */
static const char *find_own_conversion(const char *format)
{
    while (*format && !(format[0] == '%' && format[1] && strchr("fpzZ", format[1])))
        format += format[0] == '%' && format[1] ? 2 : 1;
    return format;
}

static bool take_conversion(struct scan *scan, char letter)
{
    if (letter == 'f')
        return take_fraction(scan);
    return letter == 'p' ? take_half_of_day(scan) : take_zone(scan) && scan->has_zone;
}

bool calendar_read_as(struct text text, const char *format, struct written_time *time)
{
    char copy[TEXT_MAX + 1] = "";
    char piece[TEXT_MAX + 1];
    struct scan scan = {copy, {.tm_year = 70, .tm_mday = 1}, .has_clock = true};

    if (strcmp(format, "epoch") == 0 || strcmp(format, "%s") == 0)
        return read_epoch(text_trim(text), INSTANT_SECOND, time);
    if (strcmp(format, "epoch_ms") == 0)
        return read_epoch(text_trim(text), 1000, time);

    /* strptime would turn %s into the process's local time. */
    if (!copy_text(text, copy) || strlen(format) > TEXT_MAX || strstr(format, "%s"))
        return false;
    while (*format) {
        const char *own = find_own_conversion(format);

        snprintf(piece, sizeof(piece), "%.*s", (int)(own - format), format);
        if (!take_pattern(&scan, piece) || (*own && !take_conversion(&scan, own[1])))
            return false;
        format = *own ? own + 2 : own;
    }
    return !*scan.at && finish(&scan, time);
}

/* Adds a mark, and then number in that many digits. printf would take most of a column's time. */
static char *put_part(char *at, char mark, int number, int digits)
{
    if (mark)
        *at++ = mark;
    for (int i = digits; i-- > 0; number /= 10)
        at[i] = (char)('0' + number % 10);
    return at + digits;
}

struct text calendar_write(int64_t instant, enum calendar_form form, char out[CALENDAR_TEXT_SIZE])
{
    struct tm parts = instant_broken_down(instant);
    int fraction = form == FORM_DATE ? 0 : instant_microseconds(instant);
    char *at = put_part(out, 0, parts.tm_year + 1900, 4);

    at = put_part(put_part(at, '-', parts.tm_mon + 1, 2), '-', parts.tm_mday, 2);
    if (form != FORM_DATE) {
        at = put_part(at, 'T', parts.tm_hour, 2);
        at = put_part(put_part(at, ':', parts.tm_min, 2), ':', parts.tm_sec, 2);
    }
    if (fraction != 0)
        at = fraction % 1000 ? put_part(at, '.', fraction, 6)
                             : put_part(at, '.', fraction / 1000, 3);
    if (form == FORM_UTC)
        *at++ = 'Z';
    *at = '\0';
    return (struct text){out, (size_t)(at - out)};
}
