#include "base/read/zone.h"

#include "base/instant.h"
#include "base/read/calendar.h"

#include <stdio.h>
#include <stdlib.h>

enum { FILE_MAX = 64 * 1024, HEADER_SIZE = 44, TYPE_SIZE = 6, HOUR = 3600, DAY = 24 * HOUR };

/* Mmonth.week.weekday/seconds, as TZ has it. Week 5 is the last. */
struct yearly_change {
    long month, week, weekday, seconds;
};

struct zone {
    /* The file's changes: their times, the type that each begins, and the types. */
    size_t count;
    const uint8_t *times, *type_after, *types;

    /* After the last of them. */
    long winter, summer;
    struct yearly_change begins, ends; /* summer time; all zero if there is none */
};

DEFINE_AUTO(FILE, fclose)

static int64_t big_endian(const uint8_t *bytes, size_t size)
{
    uint64_t number = bytes[0] & 0x80 ? UINT64_MAX : 0;

    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[i];
    return (int64_t)number;
}

enum count { UT_FLAGS, STANDARD_FLAGS, LEAPS, CHANGES, TYPES, NAME_BYTES };

static size_t count_of(const uint8_t *header, enum count which)
{
    return (uint32_t)big_endian(header + 20 + (size_t)which * 4, 4);
}

static uint64_t block_size(const uint8_t *header, uint64_t time_size)
{
    return HEADER_SIZE + count_of(header, CHANGES) * (time_size + 1) +
           (uint64_t)count_of(header, TYPES) * TYPE_SIZE + count_of(header, NAME_BYTES) +
           count_of(header, LEAPS) * (time_size + 4) + count_of(header, STANDARD_FLAGS) +
           count_of(header, UT_FLAGS);
}

static long take_seconds(char **at)
{
    long sign = **at == '-' ? -1 : 1;
    long seconds = labs(strtol(*at, at, 10)) * HOUR;

    for (long unit = 60; unit > 0 && **at == ':'; unit /= 60)
        seconds += strtol(*at + 1, at, 10) * unit;
    return sign * seconds;
}

static void skip_name(char **at)
{
    *at += strcspn(*at, **at == '<' ? ">" : "+-0123456789,\n");
    *at += **at == '>';
}

static bool take_change(char **at, struct yearly_change *change)
{
    if (strncmp(*at, ",M", 2) != 0)
        return false;
    change->month = strtol(*at + 2, at, 10);
    change->week = **at == '.' ? strtol(*at + 1, at, 10) : 0;
    change->weekday = **at == '.' ? strtol(*at + 1, at, 10) : 0;
    change->seconds = 2L * HOUR;
    if (**at == '/') {
        ++*at;
        change->seconds = take_seconds(at);
    }
    return true;
}

/* Such as CET-1CEST,M3.5.0,M10.5.0/3, whose offsets count westward. */
static bool read_rule(char *at, struct zone *zone)
{
    skip_name(&at);
    zone->winter = -take_seconds(&at);
    if (*at == '\n')
        return true;
    skip_name(&at);
    zone->summer = *at == ',' ? zone->winter + HOUR : -take_seconds(&at);
    return take_change(&at, &zone->begins) && take_change(&at, &zone->ends);
}

/* A block with 32-bit times comes first, and is passed over. */
static bool read_data(uint8_t *data, size_t size, struct zone *zone)
{
    if (size < HEADER_SIZE || memcmp(data, "TZif", 4) != 0 ||
        block_size(data, 4) + HEADER_SIZE > size)
        return false;

    uint8_t *header = data + block_size(data, 4);

    if (block_size(data, 4) + block_size(header, 8) >= size || count_of(header, TYPES) == 0)
        return false;
    zone->count = count_of(header, CHANGES);
    zone->times = header + HEADER_SIZE;
    zone->type_after = zone->times + zone->count * 8;
    zone->types = zone->type_after + zone->count;
    for (size_t i = 0; i < zone->count; i++) {
        if (zone->type_after[i] >= count_of(header, TYPES))
            return false;
    }
    return read_rule((char *)header + block_size(header, 8) + 1, zone);
}

static bool read_file(struct arena *arena, const char *name, struct zone *zone)
{
    const char *folder = getenv("TZDIR");
    AUTO(fclose_at)
    FILE *file =
        fopen(arena_printf(arena, "%s/%s", folder ? folder : "/usr/share/zoneinfo", name), "re");

    if (!file)
        return false;

    uint8_t *data = arena_zeroed(arena, FILE_MAX + 1, 1);

    return read_data(data, fread(data, 1, FILE_MAX, file), zone);
}

const struct zone *zone_load(struct arena *arena, const char *name, struct error *err)
{
    struct zone *zone = ARENA_NEW(arena, struct zone, 1);
    struct written_time time;
    bool is_offset = name[0] == '+' || name[0] == '-' || strcmp(name, "UTC") == 0;

    if (is_offset && calendar_read_as(text_of(name), "%z", &time)) {
        zone->winter = time.seconds_east;
        return zone;
    }
    if (!strchr(name, '.') && read_file(arena, name, zone))
        return zone;
    error_format(err, PAWL_BAD_CONFIG,
                 "the system's zone data (the package tzdata) has no \"%s\". Give a name such as "
                 "\"Europe/Berlin\", or an offset such as \"+05:30\"",
                 name);
    return NULL;
}

/* By the clock that is about to be changed. */
static int64_t time_of_change(const struct yearly_change *change, int year)
{
    bool last = change->week == 5;
    struct tm week_start = {.tm_year = year,
                            .tm_mon = (int)change->month - !last,
                            .tm_mday = last ? -6 : (int)change->week * 7 - 6};
    int64_t midnight = timegm(&week_start);

    return midnight + (change->weekday - week_start.tm_wday + 7) % 7 * DAY + change->seconds;
}

static long offset_by_rule(const struct zone *zone, int64_t seconds)
{
    if (zone->begins.month == 0)
        return zone->winter;

    int year = instant_broken_down(seconds * INSTANT_SECOND).tm_year;
    int64_t begins = time_of_change(&zone->begins, year) - zone->winter;
    int64_t ends = time_of_change(&zone->ends, year) - zone->summer;

    /* In the south, summer spans the new year. */
    return ((seconds >= begins) == (seconds < ends)) == (begins < ends) ? zone->summer
                                                                        : zone->winter;
}

int zone_seconds_east(const struct zone *zone, int64_t instant)
{
    int64_t seconds = (instant - instant_microseconds(instant)) / INSTANT_SECOND;
    size_t passed = 0;

    for (size_t end = zone->count; passed < end;) {
        size_t middle = (passed + end) / 2;

        if (big_endian(zone->times + middle * 8, 8) <= seconds)
            passed = middle + 1;
        else
            end = middle;
    }
    if (passed == zone->count)
        return (int)offset_by_rule(zone, seconds);

    size_t type = passed > 0 ? zone->type_after[passed - 1] : 0;

    return (int)big_endian(zone->types + type * TYPE_SIZE, 4);
}

int64_t zone_instant(const struct zone *zone, int64_t local)
{
    int before = zone_seconds_east(zone, local - DAY * INSTANT_SECOND);
    int after = zone_seconds_east(zone, local + DAY * INSTANT_SECOND);
    bool has_changed = before != after &&
                       zone_seconds_east(zone, local - before * INSTANT_SECOND) != before &&
                       zone_seconds_east(zone, local - after * INSTANT_SECOND) == after;

    return local - (has_changed ? after : before) * INSTANT_SECOND;
}
