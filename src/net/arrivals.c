#include "net/arrivals.h"

#include "base/clock.h"

static bool has_enough(const struct fetch *fetch)
{
    const struct exchange *exchange = &fetch->hop.exchange;

    return exchange->is_full && fetch->state == FETCH_SENT && fetch->request.resume &&
           !exchange->done;
}

struct fetch *arrivals_find(const struct net *net)
{
    struct fetch *fetch = TAILQ_FIRST(&net->live);

    while (fetch && !has_enough(fetch))
        fetch = TAILQ_NEXT(fetch, link);
    return fetch;
}

struct fetch *arrivals_offer(struct fetch *fetch)
{
    struct response *response = &fetch->hop.exchange.response;

    if (!response->url)
        response->url = arena_copy(&response->arena, text_of(fetch->attempt.built.url)).data;
    fetch->hop.exchange.offered = true;
    fetch->hop.exchange.is_full = false;
    fetch->result.outcome = FETCH_ARRIVING;
    fetch->result.label = fetch->label.data;
    fetch->result.status = response->status;
    return fetch;
}

void arrivals_return(struct fetch *fetch)
{
    TAILQ_REMOVE(&fetch->net->live, fetch, link);
    TAILQ_INSERT_TAIL(&fetch->net->finished, fetch, link);
    fetch->state = FETCH_FINISHED;
}

struct response *fetch_arrivals(struct fetch *fetch)
{
    return fetch->hop.exchange.offered ? &fetch->hop.exchange.response : NULL;
}

void fetch_ask_for_more(struct fetch *fetch, bool got_further)
{
    if (fetch->state == FETCH_RETURNED) {
        fetch->state = FETCH_RECALLED;
        TAILQ_INSERT_TAIL(&fetch->net->live, fetch, link);
    }
    if (fetch->hop.exchange.offered)
        transfer_restart_clock(fetch->hop.transfer);
    fetch->hop.exchange.offered = false;
    if (!got_further)
        return;
    fetch->retries.schedule = (struct pawl_retry_schedule){.policy = fetch->retries.schedule.policy,
                                                           .started = clock_steady()};
    buffer_truncate(&fetch->retries.causes, 0);
}
