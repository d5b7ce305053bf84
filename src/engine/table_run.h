/* One table's part of a run: its round, and what this run has done for it. */
#pragma once

#include "engine/context.h"
#include "store/state/round.h"

struct table_run {
    struct context *context;
    const struct table *table;
    bool may_shrink; /* --allow-shrink is given, and not yet spent on this table */

    int64_t id; /* in _pawl_runs */
    struct store_round *stored;
    struct round_state round; /* as of table_run_read_round, but for walks_ended and server_start */
    int64_t page_size;        /* the most records that a page of the table has held */

    struct pawl_counts counts;
    struct warnings warnings;
    double started;
    struct net_counts net_before;

    int64_t walks_ended;        /* in this run */
    bool got_further;           /* a walk has saved a page that it had not reached before */
    struct error first_failure; /* of an item */
    bool promoted;
    unsigned oddities_said; /* for oddity_next */
    struct arena arena;
};

/* Starts counting, and makes the log's lines this table's until table_run_done. */
void table_run_init(struct table_run *run, struct context *context, const struct table *table);
void table_run_done(struct table_run *run);

MUST_USE bool table_run_read_round(struct table_run *run, struct error *err);

/* Its counts, with its time, requests and warnings brought up to date. */
const struct pawl_counts *table_run_counts(struct table_run *run);

void table_run_report_progress(struct table_run *run);

/* Logs a sign of loss. */
#define table_run_warn(run, ...) log_say(&(run)->context->log, PAWL_LOG_WARNING, __VA_ARGS__)
#define table_run_say(run, ...) log_say(&(run)->context->log, PAWL_LOG_INFO, __VA_ARGS__)

/* The start of a server's text, with no secret or part of one in it, to quote in a message. */
const char *table_run_quote(const struct table_run *run, struct text text, struct arena *arena);
