#include "engine/schedule/budget.h"

#include "base/clock.h"

#include <math.h>

static bool shares_pages(const struct schedule *schedule)
{
    return schedule->shares_budget && schedule->context->options->max_pages > 0;
}

static bool could_go_on(const struct entry *entry)
{
    return entry->state != ENTRY_ENDED && !entry->blocked;
}

void budget_deal(struct schedule *schedule)
{
    int64_t spare = schedule->context->pages_left;
    int64_t takers = 0;

    for (size_t i = 0; i < schedule->count; i++) {
        struct entry *entry = &schedule->entries[i];

        if (!shares_pages(schedule)) {
            entry->share = 1;
        } else if (could_go_on(entry)) {
            spare -= entry->share;
            takers++;
        }
    }

    for (size_t i = 0; takers > 0 && spare > 0 && i < schedule->count; i++) {
        struct entry *entry = schedule->ranking[i];

        if (could_go_on(entry) && entry->share == 0) {
            entry->share = (spare - 1) / takers + 1;
            spare -= entry->share;
            takers--;
        }
    }
}

void budget_step(struct schedule *schedule, struct entry *entry)
{
    struct table_run *run = &entry->run;

    run->resting = !entry->active;
    if (shares_pages(schedule))
        run->pages_kept = schedule->context->pages_left - entry->share;
    entry_step(entry);
    if (shares_pages(schedule))
        entry->share = MAX(table_run_pages_left(run), 0);
}

double budget_slice_end(const struct schedule *schedule)
{
    double deadline = schedule->context->deadline;
    double now = clock_steady();
    double waiting = 0;

    if (!schedule->shares_budget || deadline <= 0)
        return INFINITY;
    for (size_t i = 0; i < schedule->count; i++)
        waiting += schedule->entries[i].state == ENTRY_WAITING;
    return now + (deadline - now) / MAX(waiting, 1);
}
