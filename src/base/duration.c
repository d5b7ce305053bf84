#include "base/duration.h"

#include "base/number.h"

#include <math.h>
#include <stdio.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

/* A thousand years, which still fits an instant. */
#define LONGEST (365e3 * DAY)

bool duration_parse(struct text text, double *seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", MINUTE}, {"h", HOUR}, {"d", DAY}};

    text = text_trim(text);

    struct text number = {text.data, number_length(text)};
    struct text unit = text_trim(text_after(text, number.length));

    if (number.length == 0 || number.data[0] == '-')
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        double length = number_real(number) * units[i].seconds;

        if (text_is(unit, units[i].name) && length <= LONGEST) {
            *seconds = length;
            return true;
        }
    }
    return false;
}

static struct duration_text two_units(long count, long per_major, char major, char minor)
{
    struct duration_text text;
    int majors = (int)(count / per_major);
    unsigned char minors = count % per_major;

    if (minors == 0)
        snprintf(text.string, sizeof(text.string), "%d%c", majors, major);
    else
        snprintf(text.string, sizeof(text.string), "%d%c%d%c", majors, major, minors, minor);
    return text;
}

struct duration_text duration_text(double seconds)
{
    struct duration_text text;

    seconds = seconds > 0 ? fmin(seconds, LONGEST) : 0;
    if (lround(seconds / MINUTE) >= DAY / MINUTE)
        return two_units(lround(seconds / HOUR), DAY / HOUR, 'd', 'h');
    if (lround(seconds) >= HOUR)
        return two_units(lround(seconds / MINUTE), HOUR / MINUTE, 'h', 'm');
    if (lround(seconds) >= MINUTE)
        return two_units(lround(seconds), MINUTE, 'm', 's');

    int milliseconds = (int)lround(seconds * 1000);
    int tenths = (int)lround(seconds * 10);

    if (milliseconds > 0 && milliseconds < 1000)
        snprintf(text.string, sizeof(text.string), "%dms", milliseconds);
    else if (tenths < 100 && tenths % 10 != 0)
        snprintf(text.string, sizeof(text.string), "%d.%ds", tenths / 10, tenths % 10);
    else
        snprintf(text.string, sizeof(text.string), "%ds", (int)lround(seconds));
    return text;
}
