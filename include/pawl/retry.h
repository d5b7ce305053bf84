/* The retry engine that pawl uses for HTTP, for any operation. */
#ifndef PAWL_RETRY_H
#define PAWL_RETRY_H

#include <pawl/base.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PAWL_RETRY_FOREVER (-1)

enum pawl_backoff { PAWL_BACKOFF_EXPONENTIAL, PAWL_BACKOFF_LINEAR, PAWL_BACKOFF_FIXED };

/* Times are in seconds. Start from PAWL_RETRY_DEFAULT. */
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

enum pawl_retry_outcome {
    PAWL_RETRY_SUCCEEDED,
    PAWL_RETRY_AGAIN,     /* not an end: wait, then make another attempt */
    PAWL_RETRY_PERMANENT, /* the failure is not one that a retry could cure */
    PAWL_RETRY_SPENT,     /* the policy allows no more attempts */
    PAWL_RETRY_DEADLINE,  /* the next attempt would start after the deadline */
    PAWL_RETRY_CANCELLED,
};

/* Step by step, for event loops. These functions read no clock and never wait. */

struct pawl_retry_schedule {
    const struct pawl_retry_policy *policy; /* borrowed */
    double started;                         /* when the first attempt began, on any steady clock */
    uint64_t seed;                          /* decides the jitter */
    int failures;                           /* so far; start at 0 */
};

/* Counts an attempt that failed at the time now. Returns PAWL_RETRY_AGAIN and sets *delay, or
 * PAWL_RETRY_SPENT or PAWL_RETRY_DEADLINE. If asked is positive, it is the delay that the other
 * side has asked for, and takes the place of the policy's. */
PAWL_API enum pawl_retry_outcome pawl_retry_next(struct pawl_retry_schedule *schedule, double now,
                                                 double asked, double *delay);

/* The blocking call. */

struct pawl_retry_report {
    enum pawl_retry_outcome outcome;
    int attempts; /* made so far */
    int error;    /* what the last of them returned */
    double delay; /* before the next, for PAWL_RETRY_AGAIN */
};

/* A stand-in for real time, so that tests need not wait. */
struct pawl_retry_clock {
    double (*now)(void *context);
    void (*sleep)(void *context, double seconds);
    void *context;
};

/* Only attempt is required. */
struct pawl_retry_operation {
    int (*attempt)(void *context);               /* returns 0 for success, or any error code */
    bool (*retryable)(void *context, int error); /* without it, every error is */
    void (*report)(void *context, const struct pawl_retry_report *report); /* after each failure */
    void *context;
    const struct pawl_cancel *cancel; /* ends a wait at once, but does not interrupt an attempt */
    const struct pawl_retry_clock *clock;
};

/* Makes attempts on the calling thread until one succeeds or there is a reason to stop. The
 * outcome is never PAWL_RETRY_AGAIN. A NULL policy means PAWL_RETRY_DEFAULT. */
PAWL_API struct pawl_retry_report pawl_retry(const struct pawl_retry_policy *policy,
                                             const struct pawl_retry_operation *operation);

#ifdef __cplusplus
}
#endif

#endif
