#include "cli/output.h"

#include "base/clock.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Seconds that a reader who is merely busy still gets when the command should end. Both streams'
 * together leave time to stop within a second. */
#define GRACE 0.3

struct stream {
    int descriptor;
    bool stalled; /* its last write gave up, so the next gets no grace */
};

static struct {
    const struct pawl_cancel *cancel;
    double deadline, longest_wait;
} limits = {.deadline = INFINITY, .longest_wait = INFINITY};

void output_limit_wait(double seconds, bool repeats)
{
    if (repeats)
        limits.longest_wait = seconds;
    else
        limits.deadline = clock_steady() + seconds;
}

/* False if the time ran out, or cancel, which may be NULL, was requested. */
static bool await_room(int descriptor, double until, const struct pawl_cancel *cancel)
{
    struct pollfd watched[] = {{descriptor, POLLOUT, 0}, {cancel_descriptor(cancel), POLLIN, 0}};

    do {
        double seconds = fmin(fmax(until - clock_steady(), 0), 60);

        if (poll(watched, COUNT_OF(watched), (int)ceil(seconds * 1000)) > 0)
            return watched[0].revents != 0;
    } while (clock_steady() < until);
    return false;
}

static bool await_reader(struct stream *stream)
{
    double until = fmin(limits.deadline, clock_steady() + limits.longest_wait);
    bool stalled_before = stream->stalled;

    stream->stalled =
        !await_room(stream->descriptor, stalled_before ? 0 : until, limits.cancel) &&
        (stalled_before || !await_room(stream->descriptor, clock_steady() + GRACE, NULL));
    return !stream->stalled;
}

/* O_NONBLOCK would be simpler, but it also changes the descriptor for the shell that shares it.
 * A pipe that has any room takes PIPE_BUF bytes without blocking. */
static ssize_t write_guarded(void *context, const char *data, size_t size)
{
    struct stream *stream = context;
    size_t written = 0;

    while (written < size) {
        if (!await_reader(stream)) {
            errno = ETIMEDOUT;
            break;
        }

        ssize_t count = write(stream->descriptor, data + written, MIN(size - written, PIPE_BUF));

        if (count >= 0)
            written += (size_t)count;
        else if (errno != EINTR && errno != EAGAIN)
            break;
    }
    return (ssize_t)written;
}

static bool guard(FILE **file, struct stream *stream, int buffering)
{
    struct stat status;

    if (fstat(stream->descriptor, &status) == 0 && S_ISREG(status.st_mode))
        return true;

    FILE *guarded = fopencookie(stream, "w", (cookie_io_functions_t){.write = write_guarded});

    if (!guarded)
        return false;
    setvbuf(guarded, NULL, buffering, 0);
    *file = guarded;
    return true;
}

bool output_guard(const struct pawl_cancel *cancel, struct error *err)
{
    static struct stream results = {.descriptor = STDOUT_FILENO};
    static struct stream log_lines = {.descriptor = STDERR_FILENO};

    limits.cancel = cancel;
    return (guard(&stdout, &results, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF) &&
            guard(&stderr, &log_lines, _IONBF)) ||
           error_set(err, PAWL_NO_MEMORY, "out of memory");
}
