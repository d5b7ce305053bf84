/* pawl reset */
#include "cli/command.h"
#include "cli/console.h"
#include "engine/run.h"

static bool reset(const struct arguments *arguments, struct error *err)
{
    AUTO(pawl_job_free_at) struct pawl_job *job = job_load(arguments->operands[0], err);
    struct pawl_options options = arguments_options(arguments);
    bool drop = arguments_value(arguments, "drop");

    if (!job || !run_reset(job, &options, drop, err))
        return false;
    for (size_t i = 0; i < job->table_count; i++) {
        if (run_includes(job, &options, &job->tables[i]))
            console_say(PAWL_LOG_INFO, job->tables[i].name,
                        "reset, and its rows %s. The next run starts a full round",
                        drop ? "dropped" : "kept");
    }
    return true;
}

const struct command RESET_COMMAND = {
    "reset",
    "JOB",
    "Forget unfinished rounds, watermarks and waits, and keep the rows",
    (const struct flag[]){
        {"table", 0, "NAME", "Reset only this table; may be repeated"},
        {"drop", 0, NULL, "Remove the rows and their history too"},
        FLAG_DB,
        FLAG_HELP,
        {0},
    },
    reset,
};
