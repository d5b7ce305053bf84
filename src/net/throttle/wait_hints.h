/* What a response's headers say about when to come back. */
#pragma once

#include "base/response.h"

/* A longer wait is taken for a mistake, and cut to this. */
#define WAIT_HINTS_LONGEST_WAIT 86400.0

struct wait_hints {
    double wait;      /* seconds before the next request; 0 for none */
    double remaining; /* requests left in the quota; negative if not given */
    bool limited;     /* there is a Retry-After, or the quota is spent */
};

/* Times count from the response's Date header, or else from wall_now. Junk is ignored. */
struct wait_hints wait_hints_read(struct response *response, double wall_now);

/* Reads a moment, given as seconds from now, "6m0s", epoch seconds or milliseconds, or a date, as
 * seconds after the response was made. */
MUST_USE bool wait_hints_seconds_until(struct text moment, struct response *response,
                                       double wall_now, double *seconds);
