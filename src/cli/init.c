/* pawl init */
#include "init/init.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/signals.h"

#include <stdio.h>
#include <unistd.h>

static void on_event(const struct pawl_event *event, void *context)
{
    (void)context;
    console_show(event);
}

static bool init(const struct arguments *arguments, struct error *err)
{
    AUTO(buffer_done) struct buffer job = {0};
    struct init_options options = {
        .url = arguments->operands[0],
        .table = arguments_value(arguments, "table"),
        .encoding = arguments_value(arguments, "encoding"),
        .headers = arguments_all(arguments, "header"),
        .run =
            {
                .cancel = signals_catch(false, err),
                .debug = arguments_value(arguments, "verbose"),
                .on_event = on_event,
            },
    };

    if (!options.run.cancel)
        return false;
    console_setup(PAWL_LOG_DEBUG, false);

    bool complete = init_job(&options, &job, err);

    fputs(buffer_string(&job), stdout);
    fflush(stdout);
    if (complete)
        console_say(
            PAWL_LOG_INFO, NULL, "%s",
            isatty(STDOUT_FILENO)
                ? "save this as job.json, then: pawl run job.json"
                : "see its first rows with pawl check --fetch, and collect it with pawl run");
    return complete;
}

const struct command INIT_COMMAND = {
    "init",
    "URL",
    "Probe a URL, and print a job file that collects it",
    (const struct flag[]){
        {"encoding", 0, "NAME", "Read the replies in this charset"},
        {"header", 'H', "H", "Send \"Name: value\"; a credential becomes a secret"},
        {"table", 0, "NAME", "Name the table, instead of after the URL"},
        {"verbose", 'v', NULL, "Log each request too"},
        FLAG_HELP,
        {0},
    },
    init,
};
