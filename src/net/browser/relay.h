/* Makes the requests of a page in the browser, which has no network of its own. So the job's proxy,
 * TLS settings and limits hold for them, and pawl decides where credentials go. */
#pragma once

#include "net/browser/devtools.h"
#include "net/http/transfer.h"
#include "secret/secrets.h"

#include <sys/queue.h>

#define RELAY_MAX_REQUESTS 2000

/* The members down to session are set by the caller, and borrowed. */
struct relay {
    struct devtools *devtools;
    struct transfers *transfers;
    const struct secrets *secrets;
    const struct outgoing *page; /* its headers go to its origin, and to no other */
    const char *session;

    STAILQ_HEAD(, relayed) requests; /* under way, then waiting */
    int count;                       /* of all so far */
    bool left_origin;                /* the page has moved elsewhere, and gets no credentials */
    struct error trouble;            /* the last request that failed, if its status is set */
    unsigned trouble_kind;           /* failure_kind flags of those that a retry may cure */
    double wait;                     /* the longest that the page's origin has asked for */
};

void relay_done(struct relay *relay);

/* Takes up the params of a Fetch.requestPaused event. frame is the id of the page's main frame. */
void relay_request(struct relay *relay, const struct value *paused, const char *frame);

/* Answers the browser's request id with response. type, unless NULL, replaces its Content-Type. */
void relay_answer(struct relay *relay, const char *id, const struct response *response,
                  const char *type);

/* Starts what is waiting, and hands the browser what has arrived. */
void relay_work(struct relay *relay);

static inline bool relay_idle(const struct relay *relay)
{
    return STAILQ_EMPTY(&relay->requests);
}
