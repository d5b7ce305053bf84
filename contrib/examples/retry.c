/* Waits for a file to appear, with pawl's retry engine. Ctrl-C ends the wait at once.
 *
 *     cc retry.c $(pkg-config --cflags --libs pawl) -o retry && ./retry FILE
 */
#include <errno.h>
#include <fcntl.h>
#include <pawl/retry.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct pawl_cancel *cancel;

static void on_signal(int number)
{
    (void)number;
    pawl_cancel_request(cancel);
}

static int try_to_open(void *path)
{
    int file = open(path, O_RDONLY);

    return file < 0 ? errno : close(file);
}

/* A missing file may yet appear, but waiting cures no other error. */
static bool may_improve(void *path, int error)
{
    (void)path;
    return error == ENOENT;
}

static void show_failure(void *path, const struct pawl_retry_report *report)
{
    fprintf(stderr, "attempt %d: %s: %s", report->attempts, (char *)path, strerror(report->error));
    if (report->outcome == PAWL_RETRY_AGAIN)
        fprintf(stderr, "; again in %.2fs", report->delay);
    fputc('\n', stderr);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: retry FILE\n", stderr);
        return PAWL_USAGE;
    }
    cancel = pawl_cancel_new();
    if (!cancel)
        return PAWL_NO_MEMORY;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_signal}, NULL);

    struct pawl_retry_policy policy = PAWL_RETRY_DEFAULT;

    policy.attempts = PAWL_RETRY_FOREVER;
    policy.delay = 0.05;
    policy.deadline = 60;

    struct pawl_retry_operation operation = {
        .attempt = try_to_open,
        .retryable = may_improve,
        .report = show_failure,
        .context = argv[1],
        .cancel = cancel,
    };
    struct pawl_retry_report result = pawl_retry(&policy, &operation);

    signal(SIGINT, SIG_IGN);
    pawl_cancel_free(cancel);
    if (result.outcome != PAWL_RETRY_SUCCEEDED)
        return result.outcome == PAWL_RETRY_CANCELLED ? PAWL_PAUSED : PAWL_UNAVAILABLE;
    printf("found on attempt %d\n", result.attempts);
    return PAWL_OK;
}
