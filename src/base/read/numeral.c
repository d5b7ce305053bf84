#include "base/read/numeral.h"

#include <unictype.h>
#include <unistr.h>

enum { TELEPHONE_DIGITS = 8 };

/* Only these words are units. Any other might change the value, as the k of 5k does. */
static const char CURRENCIES[] =
    " USD EUR GBP JPY CHF CAD AUD NZD CNY RMB INR BRL MXN SEK NOK DKK PLN CZK HUF RUB KRW ZAR SGD "
    "HKD TRY US$ CA$ AU$ NZ$ HK$ R$ A$ C$ S$ kr kr. Kr zł Kč Ft Rs Rs. Fr. 円 元 ";

static const char *const SPACES[] = {" ", "\u00A0", "\u202F", "\u2009"};

static bool starts_with_digit(struct text text)
{
    return text.length > 0 && text.data[0] >= '0' && text.data[0] <= '9';
}

static bool take(struct text *text, const char *prefix)
{
    if (text->length == 0 || text->data[0] != prefix[0] || !text_starts(*text, prefix))
        return false;
    *text = text_after(*text, strlen(prefix));
    return true;
}

static bool take_space(struct text *text)
{
    for (size_t i = 0; i < COUNT_OF(SPACES); i++) {
        if (take(text, SPACES[i]))
            return true;
    }
    return false;
}

static size_t unit_length(struct text text)
{
    size_t longest = 0;
    ucs4_t first = 0;
    int width = u8_mbtouc(&first, (const uint8_t *)text.data, text.length);

    if (first == '%' || uc_is_general_category(first, UC_CURRENCY_SYMBOL))
        return (size_t)width;
    for (const char *word = CURRENCIES + 1; *word; word += strcspn(word, " ") + 1) {
        size_t length = strcspn(word, " ");

        if (length <= text.length && memcmp(text.data, word, length) == 0)
            longest = MAX(longest, length);
    }
    return longest;
}

static void take_unit(struct text *text, struct numeral *numeral)
{
    struct text rest = *text;

    take_space(&rest);

    size_t length = rest.length == 0 || starts_with_digit(rest) ? 0 : unit_length(rest);

    if (length == 0)
        return;
    *text = text_after(rest, length);
    take_space(text);
    numeral->has_unit = true;
}

/* Gives '+', '-' or 0. */
static char take_sign(struct text *text)
{
    if (take(text, "+"))
        return '+';
    return take(text, "-") || take(text, "\u2212") ? '-' : 0;
}

static void put(struct numeral *numeral, char c)
{
    numeral->spelling[numeral->length++] = c;
}

static size_t copy_digits(struct text *text, struct numeral *numeral)
{
    size_t count = 0;

    for (; starts_with_digit(*text); count++, *text = text_after(*text, 1))
        put(numeral, text->data[0]);
    return count;
}

/* Takes a mark between groups of digits, and gives its first byte; else 0. */
static char take_group_mark(struct text *text, char decimal)
{
    struct text rest = *text;
    bool found = take(&rest, decimal == '.' ? "," : ".") || take(&rest, "'") ||
                 take(&rest, "\u2019") || take_space(&rest);

    if (!found || !starts_with_digit(rest))
        return 0;

    char mark = text->data[0];

    *text = rest;
    return mark;
}

/* The groups after the first, of which the last has three digits. India has two in the others. */
static bool copy_groups(struct text *text, char decimal, size_t first, struct numeral *numeral)
{
    char mark = take_group_mark(text, decimal);
    size_t count = 0;
    bool indian = false;

    if (!mark)
        return true;
    if (first == 0 || first > 3 || numeral->spelling[numeral->length - first] == '0')
        return false;
    numeral->has_unit |= mark == ' ';
    for (char next = mark; next; next = take_group_mark(text, decimal)) {
        if (next != mark || (indian && count == 3))
            return false;
        count = copy_digits(text, numeral);
        indian |= count == 2;
        if (count != 3 && (count != 2 || mark != ',' || first > 2))
            return false;
    }
    return count == 3;
}

static bool copy_exponent(struct text *text, struct numeral *numeral)
{
    struct text rest = *text;

    if (!take(&rest, "e") && !take(&rest, "E"))
        return true;

    char sign = take_sign(&rest);

    /* It may be the E of EUR. */
    if (!starts_with_digit(rest))
        return !sign;
    put(numeral, 'e');
    if (sign)
        put(numeral, sign);
    copy_digits(&rest, numeral);
    *text = rest;
    return true;
}

static bool copy_magnitude(struct text *text, char decimal, char sign, struct numeral *numeral)
{
    for (; text_starts(*text, "0") && starts_with_digit(text_after(*text, 1));
         *text = text_after(*text, 1))
        numeral->like_code = true;

    size_t digits = copy_digits(text, numeral);

    numeral->like_code |= sign == '+' && digits >= TELEPHONE_DIGITS && text->length == 0;
    if (text->length == 0)
        return digits > 0;
    if (!copy_groups(text, decimal, digits, numeral))
        return false;
    if (take(text, decimal == '.' ? "." : ",")) {
        if (digits == 0)
            put(numeral, '0');
        put(numeral, '.');
        digits = copy_digits(text, numeral);
    }
    return digits > 0 && copy_exponent(text, numeral);
}

bool numeral_read(struct text text, char decimal, struct numeral *numeral)
{
    text = text_trim(text);
    numeral->length = 0;
    numeral->has_unit = numeral->like_code = false;
    if (text.length > NUMERAL_MAX)
        return false;

    bool bracketed = take(&text, "(");
    char sign = take_sign(&text);

    take_unit(&text, numeral);
    if (!sign)
        sign = take_sign(&text);
    if (bracketed || sign == '-')
        put(numeral, '-');
    if (!copy_magnitude(&text, decimal, sign, numeral))
        return false;
    take_unit(&text, numeral);
    numeral->has_unit |= bracketed;
    numeral->spelling[numeral->length] = '\0';
    return (!bracketed || (!sign && take(&text, ")"))) && text.length == 0;
}

enum numeral_readings numeral_read_either(struct text text, struct numeral *numeral)
{
    struct numeral other;

    if (!numeral_read(text, '.', numeral))
        return numeral_read(text, ',', numeral) ? NUMERAL_ONE : NUMERAL_NONE;
    return numeral_read(text, ',', &other) &&
                   !text_equal(numeral_text(numeral), numeral_text(&other))
               ? NUMERAL_TWO
               : NUMERAL_ONE;
}

bool numeral_is_marker(struct text text)
{
    static const char *const markers[] = {
        "",    "NA", "N/A", "#N/A", "#NA", "n.a.",  "NaN",   "null",    "none",   "nil",  "\\N",
        "-",   "--", "---", "–",    "—",   ".",     "..",    "...",     "?",      "<NA>", "#DIV/0!",
        "NaT", "…",  ":",   "n.d.", "n/d", "#REF!", "#NUM!", "#VALUE!", "#NULL!",
    };

    text = text_trim(text);
    for (size_t i = 0; text.length <= strlen("#DIV/0!") && i < COUNT_OF(markers); i++) {
        if (text_is_word(text, markers[i]))
            return true;
    }
    return false;
}
