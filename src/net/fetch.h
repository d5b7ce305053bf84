/* The inside of net and fetch, shared by this layer's files.
 *
 *   WAITING --> SENT --> WAITING (a redirect, a retry)      fetch.c sends, outcome.c decides
 *      |          |
 *      +----------+----> FINISHED --> RETURNED
 *
 * A waiting fetch is asked again on every turn of the loop, so nothing has to wake it: it goes on
 * once its backoff is over, its prerequisites are met and its host's gate is open. */
#pragma once

#include "base/lookup.h"
#include "net/auth/session.h"
#include "net/browser/browser.h"
#include "net/http/transfer.h"
#include "net/throttle/hosts.h"

#define FETCH_MAX_REDIRECTS 10

TAILQ_HEAD(fetch_list, fetch);

struct net {
    struct net_options options;
    struct net_counts counts;
    struct transfers *transfers;
    struct hosts hosts;
    struct known_site *sites;
    struct session *sessions;
    struct robots_file *robots;
    struct browser *browser;
    double browser_due;                /* when it has work again */
    const struct session *token_owner; /* whose token {{token}} now unseals to */
    struct fetch_list live, finished;  /* oldest first */
    bool started;                      /* a transfer has started since the last transfers_work */
    bool added; /* a fetch has begun, perhaps behind the one being advanced */
    double worked_at;
};

/* What to fetch: one of the caller's pages, or a side fetch that the layer runs for itself. */
struct fetch_spec {
    struct site *site;
    struct session *session; /* NULL for none */
    enum idempotent idempotent;
    bool once;     /* see struct outgoing */
    bool is_login; /* a 302 leads on to a page, and does not move the form */

    /* Fills fetch->built and fetch->credentials, in fetch->arena, for each attempt. */
    bool (*build)(struct fetch *fetch, struct error *err);

    /* For a side fetch. heard, which may be NULL, sees each response of an own origin. done gets
     * the result in place of net_wait's caller, and the fetch is freed afterwards. */
    void (*heard)(void *context, const struct response *response);
    void (*done)(void *context, struct fetch_result *result);
    void *context;
};

struct fetch {
    struct net *net;
    TAILQ_ENTRY(fetch) link;
    enum { FETCH_WAITING, FETCH_SENT, FETCH_FINISHED, FETCH_RETURNED } state;
    struct fetch_spec spec;
    struct request request; /* all zero for a side fetch */
    char idempotency_key[40];

    /* Across attempts. */
    struct pawl_retry_schedule schedule;
    struct buffer causes; /* of those that failed */
    double since;         /* see struct host_news */
    double not_before;
    bool spent;                    /* end with FETCH_SPENT at not_before */
    struct lookup *failed_origins; /* a set, in lasting */
    struct arena lasting;
    bool reauthorized;
    struct session_view view;

    /* This attempt. */
    struct arena arena;
    struct built_request built; /* url is NULL until it is built */
    struct credentials credentials;
    int mirror; /* -1 if it is on none */
    int redirects;
    bool downgraded; /* a redirect led from https to http */
    bool handled;    /* a 303 showed that the server has acted on it */

    /* This hop. */
    struct outgoing outgoing;
    struct host *host; /* NULL until outgoing is built */
    bool held;         /* its pace has made it wait */
    double sent_at;
    struct exchange exchange;
    struct transfer *transfer;
    struct visit *visit; /* in its place, with "render" */

    struct buffer label;
    struct response response; /* the last that was judged */
    struct fetch_result result;
};

static inline const struct transport *fetch_transport(const struct fetch *fetch)
{
    return fetch->spec.site->transport;
}

/* Adds a waiting fetch. */
struct fetch *fetch_begin(struct net *net, const struct fetch_spec *spec);

/* Takes a waiting fetch as far as it can go. Returns when to ask again at the latest. */
double fetch_advance(struct fetch *fetch, double now);

/* Decides what follows once a sent fetch's exchange is done. */
void fetch_take_outcome(struct fetch *fetch, double now);

/* Ends the exchange, and tells the host what it showed. */
void fetch_end_exchange(struct fetch *fetch, struct host_news news, double now);

/* Lets go of the host, having saved what must be. If that fails, so does the fetch. */
bool fetch_leave_host(struct fetch *fetch);

/* Waits until not_before, and then builds the request anew. */
void fetch_try_again(struct fetch *fetch, double not_before);

/* Finishes the fetch if its host's gate, which is shut, will not open soon enough. */
bool fetch_ends_at_gate(struct fetch *fetch, struct gate gate, double now);

/* Unless it is delivered, fill result.error with the cause first; the label is added here. */
void fetch_finish(struct fetch *fetch, int outcome);

#define fetch_fail(fetch, status, ...) \
    (error_format(&(fetch)->result.error, status, __VA_ARGS__), fetch_finish(fetch, FETCH_FAILED))
