#include "engine/context.h"

#include "base/clock.h"
#include "engine/table_run.h"
#include "secret/conceal.h"

/* More than anyone reads. The rest are still counted. */
enum { WARNINGS_SHOWN = 50 };

void context_clean_error(const struct context *context, struct error *err)
{
    AUTO(buffer_done) struct buffer clean = {0};

    conceal_line(context->secrets, text_of(err->message), &clean);
    error_format(err, err->status, "%s", buffer_string(&clean));
}

/* NULL between tables. */
static struct table_run *table_at_work(const struct context *context)
{
    return context->net ? net_account(context->net)->owner : NULL;
}

void context_emit(struct context *context, struct pawl_event event)
{
    const struct table_run *run = table_at_work(context);

    event.table = run ? run->table->name : NULL;
    if (context->options->on_event)
        context->options->on_event(&event, context->options->context);
}

static void emit_line(void *pointer, enum pawl_level level, const char *message)
{
    struct context *context = pointer;
    AUTO(buffer_done) struct buffer line = {0};

    conceal_line(context->secrets, text_of(message), &line);
    context_emit(context, (struct pawl_event){
                              .type = PAWL_EVENT_LOG,
                              .level = level,
                              .message = buffer_string(&line),
                          });
}

static void count_and_emit_line(void *pointer, enum pawl_level level, const char *message)
{
    struct context *context = pointer;
    struct table_run *run = table_at_work(context);
    struct warnings *warnings = run && level == PAWL_LOG_WARNING ? &run->warnings : NULL;

    if (warnings && warnings->muted)
        return;
    if (warnings && warnings->count++ == 0)
        conceal_line(context->secrets, text_of(message), &warnings->first);
    if (!warnings || warnings->count <= WARNINGS_SHOWN)
        emit_line(context, level, message);
    else if (warnings->count == WARNINGS_SHOWN + 1)
        emit_line(context, level,
                  "further warnings are only counted; pawl status shows what is owed");
}

void context_init(struct context *context, const struct pawl_options *options)
{
    enum pawl_level level = options->debug ? PAWL_LOG_DEBUG : PAWL_LOG_INFO;

    *context = (struct context){
        .options = options,
        .log = {level, count_and_emit_line, context},
        .net_log = {level, emit_line, context},
        .secrets = secrets_new(),
        .deadline = options->max_seconds > 0 ? clock_steady() + options->max_seconds : 0,
        .pages_left = options->max_pages > 0 ? options->max_pages : INT64_MAX,
    };
}

void context_done(struct context *context)
{
    net_free_at(&context->net);
    context->net = NULL; /* closing the store may log */
    store_close_at(&context->store);
    secrets_free_at(&context->secrets);
}

bool context_may_go_on(const struct context *context, struct error *err)
{
    if (pawl_cancel_requested(context->options->cancel))
        return error_set(err, PAWL_PAUSED, "stopped on request");
    if (context->pages_left <= 0)
        return error_set(err, PAWL_PAUSED, "reached --max-pages");
    if (context->deadline > 0 && clock_steady() >= context->deadline)
        return error_set(err, PAWL_PAUSED, "reached --max-time");
    return true;
}
