/* Lengths of time as people write and read them. */
#pragma once

#include "base/text.h"

/* Reads "250ms", "30s", "5m", "2h", "7d", or a plain number of seconds. Never negative. */
MUST_USE bool duration_parse(struct text text, double *seconds);

/* Short and rounded: "250ms", "1.5s", "4m10s", "2h5m", "3d4h". Use as duration_text(s).string. */
struct duration_text {
    char string[24];
};
struct duration_text duration_text(double seconds);
