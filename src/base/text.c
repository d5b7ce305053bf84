#include "base/text.h"

#define XXH_INLINE_ALL
#include <ctype.h>
#include <xxhash.h>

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

uint64_t text_hash(struct text text, uint64_t seed)
{
    return XXH3_64bits_withSeed(text.data, text.length, seed);
}
