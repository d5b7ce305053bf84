/* "Did you mean": finds the nearest valid name. */
#pragma once

#include <stdbool.h>

enum { SPELLING_RUNNERS_UP = 2 };

/* Start with {.wanted = name}, offer each valid name, then read best, which borrows that name. Of
 * names that are equally near, the one that was offered first leads. */
struct spelling {
    const char *wanted;
    const char *best; /* NULL until something is offered */
    int distance;

    /* The next nearest, in order. A name is NULL if too few were offered. */
    struct spelling_candidate {
        const char *name;
        int distance;
    } runners_up[SPELLING_RUNNERS_UP];
};

void spelling_offer(struct spelling *spelling, const char *candidate);

/* Whether best is near enough to be what was meant. */
bool spelling_is_close(const struct spelling *spelling);
