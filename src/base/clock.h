/* The two clocks, and waiting. Durations are seconds. */
#pragma once

#include "base/common.h"

#include <pawl/base.h>

/* Never jumps, and counts time spent in suspend. For waits and deadlines inside one run. */
double clock_steady(void);

/* Seconds since 1970. For what is saved or compared with a server's times. */
double clock_wall(void);

/* The processor time that this thread has used, which other programs' load does not lengthen. */
double clock_thread(void);

/* Becomes readable when cancellation is requested. -1 for NULL. */
int cancel_descriptor(const struct pawl_cancel *cancel);

/* False if cancel, which may be NULL, cut the sleep short. */
bool clock_sleep(double seconds, const struct pawl_cancel *cancel);
