#include "base/clock.h"

#include "base/memory.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

struct pawl_cancel {
    atomic_bool requested;
    int descriptor;
};

static double read_clock(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double clock_steady(void)
{
    return read_clock(CLOCK_BOOTTIME);
}

double clock_wall(void)
{
    return read_clock(CLOCK_REALTIME);
}

double clock_thread(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

bool clock_sleep(double seconds, const struct pawl_cancel *cancel)
{
    double end = clock_steady() + seconds;
    struct pollfd wakeup = {.fd = cancel_descriptor(cancel), .events = POLLIN};

    while (seconds > 0 && !pawl_cancel_requested(cancel)) {
        double step = MIN(seconds, 60);
        struct timespec timeout = {(time_t)step, (long)(fmod(step, 1) * 1e9)};

        ppoll(&wakeup, 1, &timeout, NULL);
        seconds = end - clock_steady();
    }
    return !pawl_cancel_requested(cancel);
}

struct pawl_cancel *pawl_cancel_new(void)
{
    int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

    if (descriptor < 0)
        return NULL;

    struct pawl_cancel *cancel = memory_zeroed(sizeof(*cancel));

    cancel->descriptor = descriptor;
    return cancel;
}

void pawl_cancel_free(struct pawl_cancel *cancel)
{
    if (cancel)
        close(cancel->descriptor);
    free(cancel);
}

void pawl_cancel_request(struct pawl_cancel *cancel)
{
    int saved = errno;

    atomic_store(&cancel->requested, true);
    eventfd_write(cancel->descriptor, 1);
    errno = saved;
}

bool pawl_cancel_requested(const struct pawl_cancel *cancel)
{
    return cancel && atomic_load(&cancel->requested);
}

int cancel_descriptor(const struct pawl_cancel *cancel)
{
    return cancel ? cancel->descriptor : -1;
}
