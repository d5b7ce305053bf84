/* Numbers as JSON spells them, and what SQLite can hold of them. */
#pragma once

#include "base/text.h"

/* The length of the JSON number that text starts with; 0 if there is none. */
size_t number_length(struct text text);

/* True if all of text is a JSON number: not "007", "+1", "1." or " 1". */
bool number_is(struct text text);

/* True if text is the one usual spelling of a 64-bit integer: not "007", "-0" or "7.0". */
MUST_USE bool number_integer(struct text text, int64_t *integer);

/* The double nearest to a JSON number, whatever the locale. */
double number_real(struct text text);

/* True if real, which is number_real(text), gives back every digit of text. */
bool number_real_is_exact(struct text text, double real);

enum { NUMBER_SHORTEST_MAX = 23 }; /* bytes */

/* True only if text is a decimal with no exponent, and the first that reads back as real, which is
 * number_real(text), when that is printed with more and more decimals. It may miss such a text. */
bool number_is_shortest(struct text text, double real);

/* Orders two JSON numbers by value, exactly, however many digits they have. */
int number_compare(struct text a, struct text b);
