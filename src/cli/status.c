/* pawl status */
#include "base/duration.h"
#include "base/instant.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/report.h"
#include "engine/run.h"

#include <stdio.h>

/* What monitors take for a warning. */
enum { EXIT_STALE = 1 };

static bool gather(const struct pawl_job *job, const struct pawl_options *options,
                   struct arena *arena, struct report *report, struct error *err)
{
    AUTO(reader_close_at) struct store_reader *reader = NULL;
    struct table_status *tables = ARENA_NEW(arena, struct table_status, job->table_count);

    *report = (struct report){job->path, run_database(job, options), .tables = tables};
    if (!run_check_tables(job, options, err) || !reader_open(report->database, &reader, err))
        return false;
    report->exists = reader;
    report->locked = reader_sees_run(reader);
    report->now = instant_now();
    for (const struct table *table = job->tables; table < job->tables + job->table_count; table++) {
        if (!run_includes(job, options, table))
            continue;

        struct table_status *status = &tables[report->table_count++];

        if (!reader_table_status(reader, table->name, arena, status, err))
            return false;
        status->children = ARENA_NEW(arena, struct table_status, table->descendant_count);
        TABLE_FOR_EACH_BELOW(child, table) {
            if (!reader_table_status(reader, child->name, arena,
                                     &status->children[status->child_count++], err))
                return false;
        }

        /* Other bookmarks are HTTP validators. */
        if (!table->incremental)
            status->bookmark = NULL;
    }
    return reader_waits(reader, arena, &report->waits, &report->wait_count, err);
}

static bool check_ages(const struct report *report, double limit, struct error *err)
{
    bool fresh = true;

    fflush(stdout);
    for (size_t i = 0; i < report->table_count; i++) {
        const struct table_status *table = &report->tables[i];
        double age = report_age(report, table->collected_at);

        if (!table->collected_at)
            console_say(PAWL_LOG_ERROR, table->name, "it has never been collected");
        else if (age > limit)
            console_say(PAWL_LOG_ERROR, table->name,
                        "%scollected %s ago, which is over --max-age %s",
                        table->owed > 0 ? "some of it is owed, and was " : "",
                        duration_text(age).string, duration_text(limit).string);
        fresh &= table->collected_at && age <= limit;
    }
    return fresh || error_set(err, (enum pawl_status)EXIT_STALE, "%s", "");
}

static bool status(const struct arguments *arguments, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    struct pawl_options options = arguments_options(arguments);
    bool json = arguments_value(arguments, "json");
    bool prometheus = arguments_value(arguments, "prometheus");
    struct report report;
    double limit = 0;

    if (json && prometheus)
        return error_set(err, PAWL_USAGE, "give --json or --prometheus, not both");
    if (!arguments_duration(arguments, "max-age", &limit, err))
        return false;

    AUTO(pawl_job_free_at) struct pawl_job *job = job_load(arguments->operands[0], err);

    if (!job || !gather(job, &options, &arena, &report, err))
        return false;
    if (json)
        report_print_json(&report);
    else if (prometheus)
        report_print_prometheus(&report);
    else
        report_print_text(&report);
    return limit == 0 || check_ages(&report, limit, err);
}

const struct command STATUS_COMMAND = {
    "status",
    "JOB",
    "Show each table's rows, age, debts, unfinished round and runs",
    (const struct flag[]){
        {"table", 0, "NAME", "Show only this table; may be repeated"},
        {"max-age", 0, "D", "Exit 1 if a table is older than this, such as 3h"},
        {"json", 0, NULL, "Print JSON"},
        {"prometheus", 0, NULL, "Print metrics for node_exporter's textfile collector"},
        FLAG_DB,
        FLAG_HELP,
        {0},
    },
    status,
};
