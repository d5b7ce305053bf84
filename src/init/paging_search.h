/* The search for page two, and what the files that take part in it share. */
#pragma once

#include "engine/paging_hints.h"
#include "init/private.h"

struct hunt {
    struct probe *probe;
    const char *key;
    struct sample *first, *second;
    const struct sign *signs;
    bool shows_more;
    int guesses;
    struct value *found;  /* the paginate setting */
    struct error trouble; /* a failure that is no answer to a guess, and ends the hunt */
};

bool hunt_is_over(const struct hunt *hunt);

/* Page one's request with this parameter set, to any value or to a number. */
struct request hunt_request(struct hunt *hunt, const char *param, const struct value *value);
struct request hunt_request_at(struct hunt *hunt, const char *param, int64_t position);

/* Reads the reply into page. False if it gives no records, or no more requests may be sent. */
bool hunt_get(struct hunt *hunt, struct request request, struct sample *page);

/* Tries a guess, whose reply becomes second. Gives the share of its records that page one has too;
 * negative if it has none, or the hunt is over. */
double hunt_ask(struct hunt *hunt, struct request request);

/* Whether that share is of another page. */
bool hunt_is_new(double shared);

/* Ends the hunt with this paginate setting, to which hunt_set adds. NULL is left out. */
void hunt_settle(struct hunt *hunt, const char *type, const char *next, const char *param);
void hunt_set(struct hunt *hunt, const char *name, const struct value *value);

/* numbering.c: tries page numbers and offsets. */
void numbering_try(struct hunt *hunt);

/* numbering.c: whether the URL has a page number or offset that is past the first. */
bool numbering_starts_midway(struct hunt *hunt);

/* ending.c: adds to what was found what tells the end, and what proves that nothing is missing. */
void ending_add(struct hunt *hunt);
