#include "base/number.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

/* A number as 0.DIGITS times ten to the exponent. digits runs from the first non-zero digit to the
 * last, and may hold the point. */
struct decimal {
    int sign;
    struct text digits;
    long exponent;
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static size_t skip_digits(struct text text, size_t at)
{
    while (at < text.length && is_digit(text.data[at]))
        at++;
    return at;
}

static bool is_at(struct text text, size_t at, char one, char other)
{
    return at < text.length && (text.data[at] == one || text.data[at] == other);
}

size_t number_length(struct text text)
{
    size_t start = is_at(text, 0, '-', '-');
    size_t end = is_at(text, start, '0', '0') ? start + 1 : skip_digits(text, start);

    if (end == start)
        return 0;
    if (is_at(text, end, '.', '.') && skip_digits(text, end + 1) > end + 1)
        end = skip_digits(text, end + 1);
    if (is_at(text, end, 'e', 'E')) {
        size_t digits = end + 1 + is_at(text, end + 1, '+', '-');

        if (skip_digits(text, digits) > digits)
            end = skip_digits(text, digits);
    }
    return end;
}

bool number_is(struct text text)
{
    return text.length > 0 && number_length(text) == text.length;
}

bool number_integer(struct text text, int64_t *integer)
{
    bool negative = is_at(text, 0, '-', '-');
    struct text digits = text_after(text, negative);
    uint64_t size = 0;

    if (digits.length == 0 || digits.length > 19 || (digits.data[0] == '0' && text.length > 1))
        return false;
    for (size_t i = 0; i < digits.length; i++) {
        if (!is_digit(digits.data[i]))
            return false;
        size = size * 10 + (uint64_t)(digits.data[i] - '0');
    }
    if (size > (uint64_t)INT64_MAX + negative)
        return false;
    *integer = (int64_t)(negative ? 0 - size : size);
    return true;
}

/* So few digits and their power of ten are exact as doubles, so the one division rounds rightly. */
static bool read_short_decimal(struct text text, double *real)
{
    int64_t digits = 0;
    int64_t scale = 0;

    if (text.length > DBL_DIG || FLT_EVAL_METHOD != 0)
        return false;
    for (size_t i = is_at(text, 0, '-', '-'); i < text.length; i++) {
        if (!is_digit(text.data[i]) && text.data[i] != '.')
            return false;
        scale = text.data[i] == '.' ? 1 : scale * 10;
        digits = text.data[i] == '.' ? digits : digits * 10 + (text.data[i] - '0');
    }
    *real = copysign((double)digits / (double)MAX(scale, 1), is_at(text, 0, '-', '-') ? -1 : 1);
    return true;
}

static double read_any_decimal(struct text text)
{
    char small[40];
    AUTO(free_at) char *large = text.length < sizeof(small) ? NULL : memory_zeroed(text.length + 1);
    char *copy = memcpy(large ? large : small, text.data, text.length);

    copy[text.length] = '\0';
    return strtod_l(copy, NULL, text_c_locale());
}

double number_real(struct text text)
{
    double real = 0;

    return read_short_decimal(text, &real) ? real : read_any_decimal(text);
}

static long read_exponent(struct text text)
{
    long size = 0;

    for (size_t i = is_at(text, 0, '+', '-'); i < text.length && size < INT32_MAX; i++)
        size = size * 10 + (text.data[i] - '0');
    return is_at(text, 0, '-', '-') ? -size : size;
}

static struct decimal to_decimal(struct text text)
{
    size_t first = is_at(text, 0, '-', '-');
    size_t point = skip_digits(text, first);
    size_t end = is_at(text, point, 'e', 'E') ? point : MIN(point + 1, text.length);

    end = skip_digits(text, end);

    long exponent = end < text.length ? read_exponent(text_after(text, end + 1)) : 0;

    while (first < end && (text.data[first] < '1' || text.data[first] > '9'))
        first++;
    while (end > first && (text.data[end - 1] < '1' || text.data[end - 1] > '9'))
        end--;
    if (first == end)
        return (struct decimal){0};
    return (struct decimal){
        .sign = text.data[0] == '-' ? -1 : 1,
        .digits = {text.data + first, end - first},
        .exponent = exponent + (long)point - (long)first + (first > point),
    };
}

/* Takes the next digit; past the last one they are all zero. */
static int take_digit(struct text *digits)
{
    while (digits->length > 0) {
        char c = digits->data[0];

        *digits = text_after(*digits, 1);
        if (is_digit(c))
            return c - '0';
    }
    return 0;
}

int number_compare(struct text a, struct text b)
{
    struct decimal x = to_decimal(a);
    struct decimal y = to_decimal(b);

    if (x.sign != y.sign)
        return x.sign < y.sign ? -1 : 1;
    if (x.exponent != y.exponent)
        return x.exponent < y.exponent ? -x.sign : x.sign;
    while (x.digits.length > 0 || y.digits.length > 0) {
        int difference = take_digit(&x.digits) - take_digit(&y.digits);

        if (difference != 0)
            return difference < 0 ? -x.sign : x.sign;
    }
    return 0;
}

#ifdef __SIZEOF_INT128__
/* Counts in a unit in which the double, its neighbours and the decimal are all integers. */
bool number_is_shortest(struct text text, double real)
{
    const int64_t most_digits = INT64_C(99999999999999999);
    int64_t digits = 0;
    __int128 gap = 0; /* from one double to the next */
    int exponent = 0;

    if (text.length > NUMBER_SHORTEST_MAX || fabs(real) < 1e-5 || fabs(real) > 1e15)
        return false;
    for (size_t i = is_at(text, 0, '-', '-'); i < text.length; i++) {
        if ((!is_digit(text.data[i]) && text.data[i] != '.') || digits > most_digits / 10)
            return false;
        gap = text.data[i] == '.' ? 1 : gap * 10;
        digits = text.data[i] == '.' ? digits : digits * 10 + (text.data[i] - '0');
    }

    __int128 value = gap * (int64_t)ldexp(frexp(fabs(real), &exponent), DBL_MANT_DIG);
    __int128 step = (__int128)1 << (DBL_MANT_DIG - exponent); /* of the last decimal */
    __int128 error = digits * step - value;
    __int128 shorter_below = digits % 10 * step - error;
    __int128 shorter_above = 10 * step - shorter_below;

    return gap > 0 && 2 * MAX(error, -error) < step && 2 * shorter_below > gap &&
           2 * shorter_above > gap;
}
#else
bool number_is_shortest(struct text text, double real)
{
    (void)text, (void)real;
    return false;
}
#endif

bool number_real_is_exact(struct text text, double real)
{
    if ((text.length <= DBL_DIG && isnormal(real)) || number_is_shortest(text, real))
        return true;

    struct text digits = to_decimal(text).digits;
    size_t count = digits.length - text_contains(digits, TEXT("."));
    char again[40];

    if (!isfinite(real) || count > DBL_DECIMAL_DIG)
        return false;
    snprintf(again, sizeof(again), "%.*e", (int)MAX(count, 1) - 1, real);
    return number_compare(text, text_of(again)) == 0;
}
