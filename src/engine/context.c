#include "engine/context.h"

#include "base/clock.h"

enum {
    EXCERPT_BYTES = 200,
    EXCERPT_SEARCH_BYTES = 64 * 1024, /* more than any secret that starts in the excerpt */
};

void context_clean(const struct context *context, struct text text, struct buffer *out)
{
    AUTO(buffer_done) struct buffer concealed = {0};

    secrets_conceal(context->secrets, text, &concealed);
    buffer_add_printable(out, buffer_text(&concealed));
}

void context_clean_error(const struct context *context, struct error *err)
{
    AUTO(buffer_done) struct buffer clean = {0};

    context_clean(context, text_of(err->message), &clean);
    error_format(err, err->status, "%s", buffer_string(&clean));
}

const char *context_excerpt(const struct context *context, struct text text, struct arena *arena)
{
    AUTO(buffer_done) struct buffer concealed = {0};

    secrets_conceal(context->secrets, text_head(text_trim(text), EXCERPT_SEARCH_BYTES), &concealed);

    struct text head = text_head(buffer_text(&concealed), EXCERPT_BYTES);

    return arena_printf(arena, "%.*s%s", TEXT_ARGS(head),
                        head.length < concealed.length ? "..." : "");
}

void context_emit(struct context *context, struct pawl_event event)
{
    event.table = context->table ? context->table->name : NULL;
    if (context->options->on_event)
        context->options->on_event(&event, context->options->context);
}

static void emit_line(void *context, enum pawl_level level, const char *message)
{
    AUTO(buffer_done) struct buffer line = {0};

    context_clean(context, text_of(message), &line);
    context_emit(context, (struct pawl_event){
                              .type = PAWL_EVENT_LOG,
                              .level = level,
                              .message = buffer_string(&line),
                          });
}

void context_init(struct context *context, const struct pawl_options *options)
{
    *context = (struct context){
        .options = options,
        .log = {options->debug ? PAWL_LOG_DEBUG : PAWL_LOG_INFO, emit_line, context},
        .secrets = secrets_new(),
        .deadline = options->max_seconds > 0 ? clock_steady() + options->max_seconds : 0,
        .pages_left = options->max_pages > 0 ? options->max_pages : INT64_MAX,
    };
}

void context_done(struct context *context)
{
    net_free_at(&context->net);
    store_close_at(&context->store);
    secrets_free_at(&context->secrets);
}

void context_enter(struct context *context, const struct table *table)
{
    context->table = table;
    context->round = (struct round_state){0};
    context->counts = (struct pawl_counts){.done = -1};
    context->table_started = clock_steady();
    context->net_before = net_counts(context->net);
}

const struct pawl_counts *context_counts(struct context *context)
{
    struct net_counts now = net_counts(context->net);

    context->counts.requests = now.requests - context->net_before.requests;
    context->counts.retries = now.retries - context->net_before.retries;
    context->counts.seconds = clock_steady() - context->table_started;
    return &context->counts;
}

void context_report_progress(struct context *context)
{
    context_emit(context, (struct pawl_event){
                              .type = PAWL_EVENT_PROGRESS,
                              .counts = context_counts(context),
                          });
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
