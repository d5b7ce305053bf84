/* pawl run */
#include "engine/run.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/signals.h"
#include "store/counts.h"

#include <inttypes.h>
#include <stdio.h>

struct runner {
    struct pawl_options options;
    struct pawl_job *job;
    struct store_lock *lock;
    struct run_series series;
    bool json;
    struct buffer *tables;  /* during a run: each table's member of the JSON summary */
    enum pawl_status shown; /* the worst that a table's own line has reported */
};

static void runner_done(struct runner *runner)
{
    store_unlock_at(&runner->lock);
    pawl_job_free_at(&runner->job);
    run_series_done(&runner->series);
}

static void add_error(struct buffer *json, const char *message)
{
    buffer_add_string(json, "\"error\":");
    if (message)
        json_write_string(json, text_of(message));
    else
        buffer_add_string(json, "null");
}

static void add_table(struct buffer *json, const struct pawl_event *event)
{
    const struct pawl_counts *counts = event->counts;

    json_write_string(json, text_of(event->table));
    buffer_printf(json, ":{\"outcome\":\"%s\",", event->outcome);
    for (size_t i = 0; i < COUNT_OF(COUNTS); i++)
        buffer_printf(json, "\"%s\":%" PRId64 ",", COUNTS[i].name, counts_get(counts, i));
    buffer_printf(json, "\"rows\":%" PRId64 ",\"seconds\":%.3f,", counts->rows, counts->seconds);
    add_error(json, event->message);
    buffer_add_char(json, '}');
}

static void on_event(const struct pawl_event *event, void *context)
{
    struct runner *runner = context;

    console_show(event);
    if (event->type != PAWL_EVENT_TABLE)
        return;
    for (size_t i = 0; runner->json && i < runner->job->table_count; i++) {
        if (strcmp(runner->job->tables[i].name, event->table) == 0)
            add_table(&runner->tables[i], event);
    }
    if (event->status != PAWL_OK && (runner->shown == PAWL_OK || runner->shown == PAWL_PAUSED))
        runner->shown = event->status;
}

/* In the file's order, whichever ended first. */
static void take_tables(struct runner *runner, struct buffer *json)
{
    for (size_t i = 0; runner->tables && i < runner->job->table_count; i++) {
        if (runner->tables[i].length > 0)
            buffer_printf(json, "%s%s", json->length > 0 ? "," : "", runner->tables[i].data);
        buffer_done(&runner->tables[i]);
    }
    free(TAKE(runner->tables));
}

/* Says what no table's line has said, and prints the summary. Leaves err without a message. */
static bool conclude(struct runner *runner, enum pawl_status status, const char *message,
                     struct error *err)
{
    AUTO(buffer_done) struct buffer error = {0};
    AUTO(buffer_done) struct buffer tables = {0};

    take_tables(runner, &tables);
    if (status != runner->shown)
        console_say(status == PAWL_PAUSED ? PAWL_LOG_WARNING : PAWL_LOG_ERROR, NULL, "%s", message);
    if (runner->json) {
        add_error(&error, status == PAWL_OK ? NULL : message);
        printf("{\"status\":%d,%s,\"tables\":{%s}}\n", status, error.data, buffer_string(&tables));
        fflush(stdout);
    }
    runner->shown = PAWL_OK;
    return status == PAWL_OK || error_set(err, status, "%s", "");
}

/* Changes nothing unless the file is valid and its database can be had. */
static bool load_job(struct runner *runner, const char *path, struct error *err)
{
    AUTO(pawl_job_free_at) struct pawl_job *job = job_load(path, err);

    if (!job || !run_check_tables(job, &runner->options, err))
        return false;

    const char *database = run_database(job, &runner->options);

    if (!store_lock_covers(runner->lock, database)) {
        struct store_lock *lock = store_lock(database, err);

        if (!lock)
            return false;
        store_unlock_at(&runner->lock);
        runner->lock = lock;
    }
    pawl_job_free_at(&runner->job);
    runner->job = TAKE(job);
    return true;
}

static bool run_once(struct runner *runner, struct error *err)
{
    struct pawl_error error;

    runner->tables = memory_zeroed(runner->job->table_count * sizeof(*runner->tables));

    enum pawl_status status = run_locked(runner->job, &runner->options, &runner->series, &error);

    return conclude(runner, status, error.message, err);
}

static void reload_if_asked(struct runner *runner, const char *path)
{
    struct error err;

    if (!signals_take_reload())
        return;
    if (load_job(runner, path, &err))
        console_say(PAWL_LOG_INFO, NULL, "reloaded %s", path);
    else
        console_say(PAWL_LOG_ERROR, NULL, "not reloaded, so the job stays as it was: %s",
                    err.message);
}

/* Stopping between two rounds is a success; stopping in one is a pause, as for any run. */
static bool run_repeatedly(struct runner *runner, const char *path, double interval,
                           struct error *err)
{
    const struct pawl_cancel *cancel = runner->options.cancel;

    while (!pawl_cancel_requested(cancel)) {
        double next = clock_steady() + interval;

        if (!run_once(runner, err) && pawl_cancel_requested(cancel))
            return false;
        runner->options.full &= !runner->series.full_is_owed;
        reload_if_asked(runner, path);
        while (clock_steady() < next && !pawl_cancel_requested(cancel)) {
            signals_sleep(next - clock_steady());
            reload_if_asked(runner, path);
        }
    }
    return true;
}

static bool set_up_log(const struct arguments *arguments, struct error *err)
{
    const char *form = arguments_value(arguments, "log");
    enum pawl_level level = arguments_value(arguments, "quiet") ? PAWL_LOG_WARNING : PAWL_LOG_INFO;

    if (form && strcmp(form, "json") != 0 && strcmp(form, "text") != 0)
        return error_set(err, PAWL_USAGE, "--log takes text or json, not \"%s\"", form);
    console_setup(arguments_value(arguments, "verbose") ? PAWL_LOG_DEBUG : level,
                  form && strcmp(form, "json") == 0);
    return true;
}

static bool run(const struct arguments *arguments, struct error *err)
{
    AUTO(runner_done)
    struct runner runner = {arguments_options(arguments),
                            .json = arguments_value(arguments, "json")};
    struct pawl_options *options = &runner.options;
    const char *path = arguments->operands[0];
    double interval = 0;

    options->full = arguments_value(arguments, "full");
    options->allow_shrink = arguments_value(arguments, "allow-shrink");
    options->debug = arguments_value(arguments, "verbose");
    options->on_event = on_event;
    options->context = &runner;
    if (!set_up_log(arguments, err) ||
        !arguments_count(arguments, "max-pages", &options->max_pages, err) ||
        !arguments_duration(arguments, "max-time", &options->max_seconds, err) ||
        !arguments_duration(arguments, "every", &interval, err))
        return false;
    options->cancel = signals_catch(interval > 0, err);
    if (!options->cancel || !load_job(&runner, path, err))
        return conclude(&runner, err->status, err->message, err);
    return interval > 0 ? run_repeatedly(&runner, path, interval, err) : run_once(&runner, err);
}

const struct command RUN_COMMAND = {
    "run",
    "JOB",
    "Collect the job's tables, going on from where the last run stopped",
    (const struct flag[]){
        {"table", 0, "NAME", "Run only this table; may be repeated"},
        {"max-pages", 0, "N", "Pause after this many pages"},
        {"max-time", 0, "D", "Pause after this long, such as 30s or 2h"},
        {"full", 0, NULL, "Collect everything, and repair rows that differ"},
        {"allow-shrink", 0, NULL, "Accept the loss of many rows, or of a column"},
        {"every", 0, "D", "Stay alive, and run again at this interval"},
        {"json", 0, NULL, "Print a summary on stdout"},
        {"log", 0, "FORM", "Write the log as text (the default) or json"},
        {"quiet", 'q', NULL, "Log only warnings and errors"},
        {"verbose", 'v', NULL, "Log each request too"},
        FLAG_DB,
        FLAG_HELP,
        {0},
    },
    run,
};
