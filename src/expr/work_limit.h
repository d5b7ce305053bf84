/* The bound on the time that one expression, pattern or path may take. */
#pragma once

#include "base/clock.h"

enum { WORK_SECONDS = 2 };

/* All zero at the start of the work. */
struct work_limit {
    unsigned steps;
    double deadline;
};

/* Counts one step, and says whether the time is up. Reading the clock is a system call, so that is
 * done only once in stride steps, and never for short work. */
static inline bool work_is_over(struct work_limit *limit, unsigned stride)
{
    if (++limit->steps % stride != 0)
        return false;

    double now = clock_thread();

    if (limit->deadline == 0)
        limit->deadline = now + WORK_SECONDS;
    return now > limit->deadline;
}
