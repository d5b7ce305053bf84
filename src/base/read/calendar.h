/* Dates and times as people and servers write them. The locale and TZ play no part. */
#pragma once

#include "base/instant.h"

struct written_time {
    int64_t local; /* what the writer's clock showed, counted like an instant */
    int seconds_east;
    bool has_clock, has_zone;
};

/* Of the numbers in 03/01/2027. */
enum date_order { ORDER_UNKNOWN, ORDER_DAY_FIRST, ORDER_MONTH_FIRST };

/* Reads ISO 8601, the forms of HTTP and mail, 3 Jan 2027, January 3rd, 2027, 2027年1月3日 and
 * /Date(1772445600000)/. If the order is unknown, 03/01/2027 is not read, though 13/01/2027 is. Nor
 * is a plain number. */
MUST_USE bool calendar_read(struct text text, enum date_order order, struct written_time *time);

/* Reads by "epoch", "epoch_ms" or a strptime pattern, in which %f is a fraction of a second. */
MUST_USE bool calendar_read_as(struct text text, const char *format, struct written_time *time);

/* Takes a time that names no zone for UTC. */
static inline int64_t calendar_instant(const struct written_time *time)
{
    return time->local - time->seconds_east * INSTANT_SECOND;
}

enum calendar_form {
    FORM_DATE,  /* 2027-01-03 */
    FORM_LOCAL, /* 2027-01-03T10:00:00, with a fraction only if there is one */
    FORM_UTC,   /* the same with a Z */
};

enum { CALENDAR_TEXT_SIZE = 32 };

/* The result is in out, and ends in a NUL. */
struct text calendar_write(int64_t instant, enum calendar_form form, char out[CALENDAR_TEXT_SIZE]);
