/* Runs a job from a C program, and shows its events. Ctrl-C pauses it, with its progress kept.
 *
 *     cc collect.c $(pkg-config --cflags --libs pawl) -o collect && ./collect JOB
 */
#include <inttypes.h>
#include <pawl/pawl.h>
#include <signal.h>
#include <stdio.h>

static struct pawl_cancel *cancel;

static void on_signal(int number)
{
    (void)number;
    pawl_cancel_request(cancel);
}

static void show_event(const struct pawl_event *event, void *context)
{
    FILE *out = context;

    if (event->type == PAWL_EVENT_LOG)
        fprintf(stderr, "%s\n", event->message);
    else if (event->type == PAWL_EVENT_PROGRESS)
        fprintf(out, "%s: %" PRId64 " records so far\n", event->table, event->counts->records);
    else if (event->type == PAWL_EVENT_TABLE)
        fprintf(out, "%s: %s, %" PRId64 " rows\n", event->table, event->outcome,
                event->counts->rows);
}

static enum pawl_status collect(const struct pawl_job *job, struct pawl_error *error)
{
    struct pawl_options options = {.cancel = cancel, .on_event = show_event, .context = stdout};

    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_signal}, NULL);

    enum pawl_status status = pawl_run(job, &options, error);

    signal(SIGINT, SIG_IGN);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: collect JOB\n", stderr);
        return PAWL_USAGE;
    }
    cancel = pawl_cancel_new();
    if (!cancel)
        return PAWL_NO_MEMORY;

    struct pawl_error error;
    struct pawl_job *job = pawl_job_load(argv[1], &error);
    enum pawl_status status = job ? collect(job, &error) : error.status;

    if (status != PAWL_OK)
        fprintf(stderr, "collect: %s\n", error.message);
    pawl_job_free(job);
    pawl_cancel_free(cancel);
    return (int)status;
}
