/* The retry engine that pawl uses for HTTP, for any operation. */
#ifndef PAWL_RETRY_H
#define PAWL_RETRY_H

#include <pawl/base.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PAWL_RETRY_FOREVER (-1)

enum pawl_backoff { PAWL_BACKOFF_EXPONENTIAL, PAWL_BACKOFF_LINEAR, PAWL_BACKOFF_FIXED };

/* Times are in seconds. */
struct pawl_retry_policy {
    int attempts; /* the first included, or PAWL_RETRY_FOREVER */
    enum pawl_backoff backoff;
    double delay;      /* before the first retry */
    double multiplier; /* for exponential backoff */
    double max_delay;
    bool jitter; /* adds up to half of each delay */

    /* If given, the delay before each retry, in place of the backoff. There is one retry for each,
     * unless attempts is PAWL_RETRY_FOREVER: then the last one repeats. */
    const double *delays;
    size_t delay_count;

    double deadline; /* no attempt starts later than this after the first; 0 for none */
};

#define PAWL_RETRY_DEFAULT \
    { \
        .attempts = 6, .backoff = PAWL_BACKOFF_EXPONENTIAL, .delay = 1, .multiplier = 2, \
        .max_delay = 30, .jitter = true \
    }

#ifdef __cplusplus
}
#endif

#endif
