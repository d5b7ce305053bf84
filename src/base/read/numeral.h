/* Numbers as people write them: +9, .5, 2,100,050, 1 299,50 €, 12%. The locale plays no part. */
#pragma once

#include "base/text.h"

enum { NUMERAL_MAX = 96 }; /* no longer text is a number */

struct numeral {
    char spelling[NUMERAL_MAX + 4]; /* as JSON has it, with a NUL */
    size_t length;
    bool has_unit;  /* a currency, a percent sign, brackets for a minus, or spaces between groups */
    bool like_code; /* 007, or a telephone number */
};

static inline struct text numeral_text(const struct numeral *numeral)
{
    return (struct text){numeral->spelling, numeral->length};
}

/* decimal is '.' or ','. The other of the two may separate thousands. */
MUST_USE bool numeral_read(struct text text, char decimal, struct numeral *numeral);

enum numeral_readings { NUMERAL_NONE, NUMERAL_ONE, NUMERAL_TWO };

/* Tries both decimal marks. If they give two values, as for 1,200, numeral is that for '.'. */
enum numeral_readings numeral_read_either(struct text text, struct numeral *numeral);

/* Whether text is blank, or one of the ways to write that a value is missing, such as NA or -. */
bool numeral_is_marker(struct text text);
