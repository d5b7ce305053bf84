#include "engine/table_run.h"

#include "base/clock.h"
#include "secret/conceal.h"

void table_run_init(struct table_run *run, struct context *context, const struct table *table)
{
    *run = (struct table_run){
        .context = context,
        .table = table,
        .credentials = -1,
        .counts.done = -1,
        .account.owner = run,
    };
}

void table_run_done(struct table_run *run)
{
    buffer_done(&run->warnings.first);
    arena_done(&run->arena);
}

void table_run_enter(struct table_run *run)
{
    net_charge(run->context->net, &run->account);
}

int64_t table_run_pages_left(const struct table_run *run)
{
    return run->context->pages_left - run->pages_kept;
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
    run->counts.requests = run->account.requests;
    run->counts.retries = run->account.retries;
    run->counts.warnings = run->warnings.count;
    run->counts.seconds = run->started > 0 ? clock_steady() - run->started : 0;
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
