/* Points in time, as microseconds since 1970 in UTC. Nothing here depends on the locale or TZ. */
#pragma once

#include "base/buffer.h"

#include <time.h>

#define INSTANT_SECOND INT64_C(1000000)

/* The size of "2027-01-02T03:04:05.678Z" with its NUL. */
#define INSTANT_ISO_SIZE 25

int64_t instant_now(void);

/* Reads what calendar_read does. No zone means UTC. False for all else, plain numbers included. */
MUST_USE bool instant_parse(struct text text, int64_t *instant);

/* Reads a JSON number of units since 1970, where unit is in microseconds. False unless it is one,
 * and falls in the years 0 to 9999. */
MUST_USE bool instant_from_number(struct text text, int64_t unit, int64_t *instant);

/* The parts of a time, which is held to the years 0 to 9999. */
struct tm instant_broken_down(int64_t instant);
int instant_microseconds(int64_t instant);

/* Fixed width, rounded down to the millisecond, so that the text sorts as the times do. */
void instant_iso(int64_t instant, char iso[INSTANT_ISO_SIZE]);

/* Adds the time, rounded down, as "epoch", "epoch_ms" or a strftime pattern; NULL gives
 * 2027-01-02T03:04:05Z. */
void instant_format(struct buffer *out, int64_t instant, const char *format);

/* The same without allocating; "" if the result would not fit. A pattern may also hold %f, the six
 * digits of the microseconds. Use as instant_text(instant, format).string. */
struct instant_text {
    char string[128];
};
struct instant_text instant_text(int64_t instant, const char *format);
