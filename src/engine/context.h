/* What every part of the engine shares during a run, and how it reports to the caller. */
#pragma once

#include "engine/run.h"
#include "net/net.h"

/* The signs of loss that one table's part of a run has logged. */
struct warnings {
    int64_t count;
    struct buffer first;
    bool muted; /* while work whose warnings are already out is done again */
};

struct context {
    const struct pawl_options *options;
    const struct preview *preview; /* NULL in a real run */
    struct log log;                /* a warning here is a sign of loss, and is counted */
    struct log net_log;            /* and one here, of a retry, is not */
    struct secrets *secrets;
    struct store *store;
    struct net *net;
    double deadline;    /* clock_steady's; 0 for none */
    int64_t pages_left; /* of the budget */
};

/* Sets up the logs and the secrets. */
void context_init(struct context *context, const struct pawl_options *options);
void context_done(struct context *context);

/* An event, like a log line, is about the table at work: see table_run_enter. */
void context_emit(struct context *context, struct pawl_event event);

/* Makes its message one printable line with no secret in it. */
void context_clean_error(const struct context *context, struct error *err);

/* Fails with PAWL_PAUSED once the run is cancelled or its budget is spent. */
MUST_USE bool context_may_go_on(const struct context *context, struct error *err);
