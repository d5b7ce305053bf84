/* What every part of the engine shares during a run, and how it reports to the caller. */
#pragma once

#include "engine/run.h"
#include "net/net.h"

struct context {
    const struct pawl_options *options;
    const struct preview *preview; /* NULL in a real run */
    struct log log;
    struct secrets *secrets;
    struct store *store;
    struct net *net;
    double deadline;    /* clock_steady's; 0 for none */
    int64_t pages_left; /* of the budget */

    /* The table at work; NULL between tables. */
    const struct table *table;
    struct round_state round;
    struct pawl_counts counts;
    double table_started;
    struct net_counts net_before;
};

/* Sets up the log and the secrets. */
void context_init(struct context *context, const struct pawl_options *options);
void context_done(struct context *context);

/* Starts counting for a table. */
void context_enter(struct context *context, const struct table *table);

/* The table's counts, with its time and requests brought up to date. */
const struct pawl_counts *context_counts(struct context *context);

void context_emit(struct context *context, struct pawl_event event);
void context_report_progress(struct context *context);

/* Adds text as one printable line with no secret in it. */
void context_clean(const struct context *context, struct text text, struct buffer *out);
void context_clean_error(const struct context *context, struct error *err);

/* The start of text, with no secret or part of one in it, to quote in a message. */
const char *context_excerpt(const struct context *context, struct text text, struct arena *arena);

/* Fails with PAWL_PAUSED once the run is cancelled or its budget is spent. */
MUST_USE bool context_may_go_on(const struct context *context, struct error *err);
