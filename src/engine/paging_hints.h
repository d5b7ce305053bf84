/* Spots what a reply says about further pages, by the names that servers commonly use. A job that
 * would stop at such a reply can then say so, and pawl init can propose its paging. */
#pragma once

#include "decode/document.h"

enum sign_kind {
    SIGN_NEXT,    /* a link or cursor to the next page */
    SIGN_CURSOR,  /* perhaps that, and perhaps just this page's own */
    SIGN_MORE,    /* a flag that is true while pages follow */
    SIGN_LAST,    /* one that is true on the last page */
    SIGN_TOTAL,   /* the number of records in all */
    SIGN_COUNT,   /* perhaps that, and perhaps something else */
    SIGN_PAGES,   /* the number of pages */
    SIGN_PARTIAL, /* shows more pages, but is nothing that a selector could follow */
};

struct sign {
    enum sign_kind kind;
    const char *selector;
    const char *name; /* of what it selects; "" if that has none */
    const struct value *value;
    const struct sign *next;
};

/* Those outside the table's records that are not blank. The Link header is not among them. */
const struct sign *signs_find(struct document *document, const struct table *table,
                              struct arena *arena);

/* Whether it is true or false: SIGN_MORE or SIGN_LAST. */
bool sign_is_flag(const struct sign *sign);

/* Whether it plainly shows more than that many records. */
bool sign_shows_more(const struct sign *sign, int64_t records);

/* The selector of one that does. NULL if there is none, or if the reply has flags and all of them
 * say that this page is the last. */
const char *signs_of_more(const struct sign *signs, int64_t records);
