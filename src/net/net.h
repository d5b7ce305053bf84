/* Gets pages. A fetch is one page's whole effort: building the request, credentials, pacing,
 * redirects, attempts and the waits between them. Everything runs on the caller's thread, inside
 * net_wait, and many fetches may be under way at once. */
#pragma once

#include "base/host_state.h"
#include "base/log.h"
#include "base/response.h"
#include "job/job.h"

struct net;
struct fetch;

struct net_options {
    const struct log *log;
    struct secrets *secrets;
    const struct pawl_cancel *cancel;
    double deadline;        /* clock_steady's end of the run's budget; 0 for none */
    const char *token_file; /* where rotated refresh tokens are kept */

    /* Called when a host's state changes in a way that has to survive a kill, before the fetch
     * that caused it is returned. A failure fails that fetch. May be NULL. */
    bool (*save_host)(void *context, const struct host_state *state, struct error *err);
    void *context;
};

/* What the caller makes of a response. */
struct verdict {
    enum {
        VERDICT_DEFAULT,   /* go by the status: a 2xx (or a 304 that was asked for) is delivered */
        VERDICT_DELIVER,   /* whatever the status */
        VERDICT_RETRY,     /* the job says that the request was not handled and may be repeated */
        VERDICT_TRUNCATED, /* a 2xx whose body was cut short: a transport failure */
        VERDICT_REAUTH,    /* renew the token and try again, once */
        VERDICT_THROTTLED, /* an error under 2xx: a wait if the headers say that the quota is
                            * spent, and otherwise delivered */
    } kind;
    double wait;       /* for RETRY, as the server's word; negative to go by headers and policy */
    const char *cause; /* for RETRY, TRUNCATED and REAUTH: for messages. Copied */
};

/* Everything is borrowed until fetch_free. The request goes to link if that is set, exactly as
 * given (with the table's method, headers and body); else to the table's url and params, less
 * those that are not in keep, with extra_params added or put in their place. */
struct request {
    const struct table *table;
    struct bindings bindings;         /* token and secrets are filled in here, for each attempt */
    const char *link;                 /* absolute and sealed (secrets_seal) */
    const struct names *keep;         /* NULL keeps all */
    const struct value *extra_params; /* an object */
    bool sealed_cursor;               /* unseal the strings in bindings.cursor and extra_params */
    const char *etag, *last_modified; /* make it conditional */
    bool single_use; /* once it may have reached the server, end with FETCH_SPENT, do not repeat */

    /* Sees each complete response that is not a redirect to follow, before the defaults do. The
     * response stays at its address until judge is next called or the fetch is freed. */
    struct verdict (*judge)(void *context, struct response *response);
    void *context;
};

struct fetch_result {
    enum {
        FETCH_DELIVERED, /* response is the last that judge saw */
        FETCH_REJECTED,  /* so is this, but its status is an error that no retry would cure */
        FETCH_SPENT,     /* a single_use request failed in a way that is worth another try */
        FETCH_FAILED,
    } outcome;
    struct response *response;
    const char *label; /* "GET https://…", concealed, for messages */

    /* Unless delivered: the request, the cause (each attempt's, after retries), and what to do.
     * PAWL_PAUSED for a wait that is longer than max_wait or would pass the deadline. */
    struct error error;
};

struct net_counts {
    int64_t requests, retries;
};

/* Gives libcurl MEMORY_ALLOCATOR, for the whole process. Call it before all else. */
void net_use_allocator(void);

/* Copies options. NULL on failure. */
MUST_USE struct net *net_new(const struct net_options *options, struct error *err);

/* Free every fetch first. Does not wait for anything, name look-ups included. */
void net_free(struct net *net);
DEFINE_AUTO(struct net, net_free)

/* Takes up what an earlier run saved. */
void net_restore_host(struct net *net, const struct host_state *state);

/* Totals since net_new, counting all that went on the wire. */
struct net_counts net_counts(const struct net *net);

/* Starts a fetch. The caller keeps to the table's concurrency; pacing may hold some back. Even a
 * request that cannot be built is reported through net_wait. */
struct fetch *net_fetch(struct net *net, const struct request *request);

/* Works until a fetch has finished, and returns it, once. NULL after timeout seconds, or at once
 * on cancellation. Time that the caller spends between calls is never taken for a server's
 * silence. */
struct fetch *net_wait(struct net *net, double timeout);

/* The request's context. */
void *fetch_context(const struct fetch *fetch);

/* Only for a fetch that net_wait has returned. */
struct fetch_result *fetch_result(struct fetch *fetch);

/* Abandons it if it is still under way. */
void fetch_free(struct fetch *fetch);
