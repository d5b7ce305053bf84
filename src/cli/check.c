/* pawl check */
#include "cli/command.h"
#include "cli/console.h"
#include "cli/signals.h"
#include "engine/run.h"

#include <stdio.h>

enum { ROW_BYTES_SHOWN = 400 };

struct trial {
    const char *table; /* the one whose heading was printed last */
    bool reported;     /* a failure */
};

static void show_page(void *context, const char *table, const char *request, int status,
                      int64_t records, const char *next)
{
    struct trial *trial = context;
    AUTO(buffer_done) struct buffer count = {0};

    if (trial->table != table)
        printf("\n%s\n", table);
    trial->table = table;
    console_add_count(&count, records, "record");
    printf("  %s\n    status %d, %s, next: %s\n", request, status, count.data,
           next ? next : "none, this is the last page");
    fflush(stdout);
}

static void show_row(void *context, const char *row)
{
    struct text head = text_head(text_of(row), ROW_BYTES_SHOWN);

    (void)context;
    printf("  row: %.*s%s\n", TEXT_ARGS(head), row[head.length] ? "..." : "");
}

static void on_event(const struct pawl_event *event, void *context)
{
    struct trial *trial = context;

    fflush(stdout);
    if (event->type == PAWL_EVENT_LOG)
        console_show(event);
    if (event->type == PAWL_EVENT_TABLE && event->status != PAWL_OK) {
        console_say(PAWL_LOG_ERROR, event->table, "%s", event->message);
        trial->reported = true;
    }
}

static bool fetch(const struct pawl_job *job, struct pawl_options options, struct error *err)
{
    struct trial trial = {0};
    struct pawl_error error;

    options.on_event = on_event;
    options.context = &trial;
    options.cancel = signals_catch(false, err);
    if (!options.cancel)
        return false;
    if (run_preview(job, &options, &(struct preview){show_page, show_row, &trial}, &error) !=
        PAWL_OK)
        return error_set(err, error.status, "%s", trial.reported ? "" : error.message);
    printf("\nNothing was saved. If this looks right, collect it all with pawl run.\n");
    return true;
}

static bool check(const struct arguments *arguments, struct error *err)
{
    AUTO(pawl_job_free_at) struct pawl_job *job = job_load(arguments->operands[0], err);
    AUTO(buffer_done) struct buffer line = {0};
    struct pawl_options options = arguments_options(arguments);

    if (!job || !run_check_tables(job, &options, err))
        return false;
    buffer_add_printable(&line, text_of(job->path));
    buffer_add_string(&line, " is valid: ");
    console_add_count(&line, (int64_t)job->table_count, "table");
    buffer_add_string(&line, ", collected into ");
    buffer_add_printable(&line, text_of(run_database(job, &options)));
    puts(line.data);
    return !arguments_value(arguments, "fetch") || fetch(job, options, err);
}

const struct command CHECK_COMMAND = {
    "check",
    "JOB",
    "Validate a job file, sending and writing nothing",
    (const struct flag[]){
        {"fetch", 0, NULL, "Also get two pages of each table, and show what they give"},
        {"table", 0, "NAME", "Fetch only this table; may be repeated"},
        FLAG_DB,
        FLAG_HELP,
        {0},
    },
    check,
};
