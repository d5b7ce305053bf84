/* The search for page two, and what the files that take part in it share. */
#pragma once

#include "decode/paging_hints.h"
#include "init/private.h"

struct paging_search {
    struct probe *probe;
    const char *key;
    struct sample *first, *second;
    const struct paging_hint *hints;
    bool shows_more;
    int guesses;
    struct value *found;  /* the paginate setting */
    struct error trouble; /* a failure that says nothing of the guess; it ends the search */
};

bool paging_search_is_over(const struct paging_search *search);

/* Page one's request with this parameter set, to any value or to a number. */
struct request paging_search_request(struct paging_search *search, const char *param,
                                     const struct value *value);
struct request paging_search_request_at(struct paging_search *search, const char *param,
                                        int64_t position);

/* Reads the reply into page. False if it gives no records, or no more requests may be sent. */
bool paging_search_get(struct paging_search *search, struct request request, struct sample *page);

/* Tries a guess, whose reply becomes second. Gives the share of its records that page one has too;
 * negative if it has none, or the search is over. */
double paging_search_ask(struct paging_search *search, struct request request);

/* Whether a page that shares that much with page one is another page. */
bool paging_search_is_new(double shared);

/* Ends the search with this paginate setting, to which paging_search_set adds. NULL is left out. */
void paging_search_choose(struct paging_search *search, const char *type, const char *next,
                          const char *param);
void paging_search_set(struct paging_search *search, const char *name, const struct value *value);

/* numbering.c: tries page numbers and offsets. */
void numbering_try(struct paging_search *search);

/* numbering.c: whether the URL has a page number or offset that is past the first. */
bool numbering_starts_midway(struct paging_search *search);

/* ending.c: adds "more", "pages" and "total" to the paginate setting, where hints fit them. */
void ending_add(struct paging_search *search);
