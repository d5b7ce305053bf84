#include "base/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <pthread.h>
#include <unistr.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

bool text_is_word(struct text text, const char *word)
{
    return text.length == strlen(word) && strncasecmp(text.data, word, text.length) == 0;
}

bool text_starts(struct text text, const char *prefix)
{
    size_t length = strlen(prefix);

    return text.length >= length && text_equal((struct text){text.data, length}, text_of(prefix));
}

bool text_contains(struct text text, struct text part)
{
    return part.length == 0 ||
           (text.length > 0 && memmem(text.data, text.length, part.data, part.length));
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

struct text text_lower(struct text text, char *lower)
{
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];

        lower[i] = (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
    }
    return (struct text){lower, text.length};
}

bool text_is_among(struct text name, const char *words)
{
    char word[40] = " ";
    size_t length = 1;

    for (size_t i = 0; i < name.length && length < sizeof(word) - 2; i++) {
        unsigned char c = (unsigned char)name.data[i];

        if (isalnum(c) || c > 127)
            word[length++] = (char)tolower(c);
    }
    word[length] = ' ';
    return strstr(words, word) != NULL;
}

struct text text_trim(struct text text)
{
    while (text.length > 0 && is_space(text.data[0]))
        text = text_after(text, 1);
    while (text.length > 0 && is_space(text.data[text.length - 1]))
        text.length--;
    return text;
}

struct text text_head(struct text text, size_t limit)
{
    if (text.length <= limit)
        return text;
    while (limit > 0 && (text.data[limit] & 0xC0) == 0x80)
        limit--;
    return (struct text){text.data, limit};
}

/* u8_check takes a step for each byte, so it is spared the words that are all ASCII. */
const char *text_find_invalid(struct text text)
{
    size_t start = 0; /* of what has not been checked */

    for (size_t at = 0; at + sizeof(uint64_t) <= text.length; at += sizeof(uint64_t)) {
        uint64_t word = 0;

        memcpy(&word, text.data + at, sizeof(word));
        if (word & UINT64_C(0x8080808080808080))
            continue;

        const uint8_t *invalid =
            start < at ? u8_check((const uint8_t *)text.data + start, at - start) : NULL;

        if (invalid)
            return (const char *)invalid;
        start = at + sizeof(word);
    }
    return (const char *)u8_check((const uint8_t *)text.data + start, text.length - start);
}

uint64_t text_hash(struct text text, uint64_t seed)
{
    return XXH3_64bits_withSeed(text.data, text.length, seed);
}

static locale_t c_locale;

static void make_c_locale(void)
{
    c_locale = memory_check(newlocale(LC_ALL_MASK, "C", NULL));
}

locale_t text_c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, make_c_locale);
    return c_locale;
}
