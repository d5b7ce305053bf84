#include "engine/table_run.h"

#include "base/clock.h"
#include "secret/conceal.h"

void table_run_init(struct table_run *run, struct context *context, const struct table *table)
{
    *run = (struct table_run){
        .context = context,
        .table = table,
        .counts.done = -1,
        .started = clock_steady(),
        .net_before = net_counts(context->net),
    };
    context->table_name = table->name;
    context->warnings = &run->warnings;
}

void table_run_done(struct table_run *run)
{
    run->context->table_name = NULL;
    run->context->warnings = NULL;
    buffer_done(&run->warnings.first);
    arena_done(&run->arena);
}

bool table_run_read_round(struct table_run *run, struct error *err)
{
    if (!round_read(run->stored, &run->arena, &run->round, err))
        return false;
    run->counts.rows = run->round.rows;
    run->page_size = MAX(run->page_size, run->round.earlier.page_size);
    return true;
}

const struct pawl_counts *table_run_counts(struct table_run *run)
{
    struct net_counts now = net_counts(run->context->net);

    run->counts.requests = now.requests - run->net_before.requests;
    run->counts.retries = now.retries - run->net_before.retries;
    run->counts.warnings = run->warnings.count;
    run->counts.seconds = clock_steady() - run->started;
    return &run->counts;
}

void table_run_report_progress(struct table_run *run)
{
    context_emit(run->context,
                 (struct pawl_event){.type = PAWL_EVENT_PROGRESS, .counts = table_run_counts(run)});
}

const char *table_run_quote(const struct table_run *run, struct text text, struct arena *arena)
{
    return conceal_quote(run->context->secrets, text, arena);
}
