/* A borrowed run of bytes, which may hold NULs and need not end in one. */
#pragma once

#include "base/common.h"

#include <locale.h>
#include <string.h>

struct text {
    const char *data;
    size_t length;
};

#define TEXT(literal) ((struct text){"" literal, sizeof(literal) - 1})

/* The two arguments of printf's "%.*s". */
#define TEXT_ARGS(text) (int)(text).length, (text).data

static inline struct text text_of(const char *string)
{
    return (struct text){string, strlen(string)};
}

static inline bool text_equal(struct text a, struct text b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool text_is(struct text text, const char *string)
{
    return text_equal(text, text_of(string));
}

static inline struct text text_after(struct text text, size_t count)
{
    return (struct text){text.data + count, text.length - count};
}

/* In any ASCII letter case. */
bool text_is_word(struct text text, const char *word);

bool text_starts(struct text text, const char *prefix);
bool text_contains(struct text text, struct text part);

/* A copy in lower, which has room for it, with its ASCII letters in lower case. */
struct text text_lower(struct text text, char *lower);

/* Whether name, in lower case and without its punctuation, is one of words, which each stand
 * between spaces: "next_page" and "NextPage" are both among " nextpage ". */
bool text_is_among(struct text name, const char *words);

/* Without the ASCII white space at either end. */
struct text text_trim(struct text text);

/* At most the first limit bytes, cut between two UTF-8 characters. */
struct text text_head(struct text text, size_t limit);

/* The first byte that is not part of a UTF-8 character; NULL if there is none. */
const char *text_find_invalid(struct text text);

/* For strtod_l and its kin, since a program that embeds pawl may have set another. Never freed. */
locale_t text_c_locale(void);

/* XXH3. It is stored in databases, so it must never change. */
uint64_t text_hash(struct text text, uint64_t seed);
