/* Spots what a reply says about further pages, by the names that servers commonly use. A job that
 * would stop at such a reply can then say so, and pawl init can propose its paging. */
#pragma once

#include "decode/document.h"

enum paging_hint_kind {
    HINT_NEXT,    /* a link or cursor to the next page */
    HINT_CURSOR,  /* perhaps that, and perhaps just this page's own */
    HINT_MORE,    /* a flag that is true while pages follow */
    HINT_LAST,    /* one that is true on the last page */
    HINT_TOTAL,   /* the number of records in all */
    HINT_COUNT,   /* perhaps that, and perhaps a price or another list's length */
    HINT_PAGES,   /* the number of pages */
    HINT_PARTIAL, /* shows more pages, but is nothing that a selector could follow */
};

/* Some names have other meanings too, so a hint may be believed only beside certain records. */
enum paging_hint_trust {
    TRUST_ALWAYS,
    TRUST_IN_LIST,      /* beside several records, so not in the reply about one thing */
    TRUST_IN_FULL_PAGE, /* beside as many as a server might choose for its page size */
    TRUST_NEVER,        /* it is only a guess for pawl init to try */
};

struct paging_hint {
    enum paging_hint_kind kind;
    enum paging_hint_trust trust;
    const char *selector; /* for HINT_PARTIAL, it may be just a description */
    const char *name;     /* of what it selects; "" if that has none */
    const struct value *value;
    const struct paging_hint *next;
};

/* Those outside the table's records that are not blank. The Link header is not among them. */
const struct paging_hint *paging_hints_find(struct document *document, const struct table *table,
                                            struct arena *arena);

/* Whether it is true or false: HINT_MORE or HINT_LAST. */
bool paging_hint_is_flag(const struct paging_hint *hint);

/* Whether it plainly shows more than that many records. */
bool paging_hint_shows_more(const struct paging_hint *hint, int64_t records);

/* The selector of one that does. NULL if there is none, or if the reply has flags and all of them
 * say that this page is the last. */
const char *paging_hints_of_more(const struct paging_hint *hints, int64_t records);
