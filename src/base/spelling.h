/* "Did you mean": finds the nearest valid name. */
#pragma once

#include <stdbool.h>

/* Start with {.wanted = name}, offer each valid name, then read best, which borrows that name. */
struct spelling {
    const char *wanted;
    const char *best; /* NULL until something is offered */
    int distance;
};

void spelling_offer(struct spelling *spelling, const char *candidate);

/* Whether best is near enough to be what was meant. */
bool spelling_is_close(const struct spelling *spelling);
