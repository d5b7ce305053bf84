/* A wall clock that a test can set while the program runs. The steady clocks are left alone. */
#include "shim.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static time_t offset(void)
{
    const char *link = getenv("FAULT_CLOCK");
    char seconds[32] = {0};
    int saved = errno;
    bool set = link && readlink(link, seconds, sizeof(seconds) - 1) > 0;

    errno = saved;
    return set ? strtol(seconds, NULL, 10) : 0;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = REAL(clock_gettime)(clock, now);

    if (clock == CLOCK_REALTIME)
        now->tv_sec += offset();
    return result;
}

int gettimeofday(struct timeval *now, void *zone)
{
    int result = REAL(gettimeofday)(now, zone);

    now->tv_sec += offset();
    return result;
}

time_t time(time_t *out)
{
    time_t now = REAL(time)(NULL) + offset();

    if (out)
        *out = now;
    return now;
}
