#include "net/fetch.h"

#include "base/clock.h"
#include "base/duration.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/url.h"
#include "net/throttle/robots.h"
#include "secret/conceal.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* A version 4 UUID, which is what servers expect. */
static void make_idempotency_key(struct fetch *fetch)
{
    uint64_t high = random_bits();
    uint64_t low = random_bits();

    snprintf(fetch->idempotency_key, sizeof(fetch->idempotency_key),
             "%08" PRIx64 "-%04" PRIx64 "-4%03" PRIx64 "-%04" PRIx64 "-%012" PRIx64, high >> 32,
             high >> 16 & 0xFFFF, high & 0xFFF, low >> 50 | 0x8000, low & 0xFFFFFFFFFFFF);
}

struct fetch *fetch_begin(struct net *net, const struct fetch_spec *spec)
{
    struct fetch *fetch = memory_zeroed(sizeof(*fetch));

    fetch->net = net;
    fetch->spec = *spec;
    fetch->since = clock_steady();
    if (spec->idempotent == IDEMPOTENT_KEY)
        make_idempotency_key(fetch);
    TAILQ_INSERT_TAIL(&net->live, fetch, link);
    net->added = true;
    return fetch;
}

/* Waits and an open breaker are saved at once. Counts can wait for the end of the fetch, by when
 * a success has usually taken them back to what was saved. */
static bool release_host(struct fetch *fetch, bool is_last, struct error *err)
{
    const struct net_options *options = &fetch->net->options;
    struct host *host = TAKE(fetch->host);
    double now = clock_steady();
    bool saved = true;

    if (host && options->save_host && (is_last ? host_changed(host) : host->urgent)) {
        struct host_state state = host_export(host, now, clock_wall());

        saved = options->save_host(options->context, &state, err);
        if (saved)
            host_saved(host);
    }
    hosts_release(&fetch->net->hosts, host, now);
    return saved;
}

bool fetch_leave_host(struct fetch *fetch)
{
    if (release_host(fetch, false, &fetch->result.error))
        return true;
    fetch_finish(fetch, FETCH_FAILED);
    return false;
}

void fetch_finish(struct fetch *fetch, int outcome)
{
    struct fetch_result *result = &fetch->result;
    AUTO(buffer_done) struct buffer message = {0};

    result->outcome = release_host(fetch, true, &result->error) ? outcome : FETCH_FAILED;
    result->label = fetch->label.length > 0 ? fetch->label.data : "the request";
    if (result->outcome == FETCH_DELIVERED || result->outcome == FETCH_REJECTED)
        result->response = &fetch->response;
    if (result->outcome == FETCH_DELIVERED) {
        result->error.status = PAWL_OK;
    } else {
        secrets_conceal(fetch->net->options.secrets, text_of(result->error.message), &message);
        error_format(&result->error, result->error.status, "%s%s%s", buffer_string(&fetch->label),
                     fetch->label.length > 0 ? ": " : "", buffer_string(&message));
    }
    TAILQ_REMOVE(&fetch->net->live, fetch, link);
    TAILQ_INSERT_TAIL(&fetch->net->finished, fetch, link);
    fetch->state = FETCH_FINISHED;
}

/* Gives whether the fetch had already failed on its present host. */
static bool note_failed_origin(struct fetch *fetch)
{
    struct text origin = text_of(fetch->host->origin);
    void **slot = lookup_slot(&fetch->failed_origins, origin, &fetch->lasting);
    bool known = *slot != NULL;

    *slot = fetch;
    return known;
}

void fetch_end_exchange(struct fetch *fetch, struct host_news news, double now)
{
    news.sent_at = fetch->sent_at;
    news.held = fetch->held;
    news.since = fetch->since;
    news.is_repeat = news.kind == NEWS_FAILED && note_failed_origin(fetch);
    news.failed_before = fetch->request.failed_before;
    transfer_end(TAKE(fetch->transfer));
    visit_end(TAKE(fetch->visit));
    host_end(fetch->host, fetch_transport(fetch), &news, now);
    fetch->state = FETCH_WAITING;
    fetch->held = false;
    fetch->since = now;
}

void fetch_free(struct fetch *fetch)
{
    if (!fetch)
        return;

    struct net *net = fetch->net;
    double now = clock_steady();

    if (fetch->state == FETCH_SENT)
        fetch_end_exchange(fetch, (struct host_news){.hints.remaining = -1}, now);
    if (fetch->state != FETCH_RETURNED)
        TAILQ_REMOVE(fetch->state == FETCH_FINISHED ? &net->finished : &net->live, fetch, link);
    hosts_release(&net->hosts, fetch->host, now);
    response_done(&fetch->exchange.response);
    response_done(&fetch->response);
    buffer_done(&fetch->causes);
    buffer_done(&fetch->label);
    arena_done(&fetch->arena);
    arena_done(&fetch->lasting);
    free(fetch);
}

void fetch_try_again(struct fetch *fetch, double not_before)
{
    fetch->not_before = not_before;
    fetch->built.url = NULL;
    fetch->view.renewals = 0;
}

static bool is_barred(struct gate gate)
{
    return gate.kind == GATE_ASKED || gate.kind == GATE_BROKEN;
}

/* The first mirror from the preferred one on that is not barred, or else the one to wait for. */
static int choose_mirror(struct fetch *fetch, int given, double now)
{
    const struct site *site = fetch->spec.site;
    int first = site->preferred >= 0 ? site->preferred : given;
    struct gate soonest = {GATE_BROKEN, INFINITY};
    int best = first;

    for (size_t step = 0; step < site->mirror_count; step++) {
        int mirror = (int)(((size_t)first + step) % site->mirror_count);
        struct host *host = hosts_use(&fetch->net->hosts, site->homes[mirror].origin);
        struct gate gate = host_gate(host, site->transport, now);

        hosts_release(&fetch->net->hosts, host, now);
        if (!is_barred(gate))
            return mirror;
        if (gate.kind == soonest.kind ? gate.until < soonest.until : gate.kind == GATE_ASKED) {
            soonest = gate;
            best = mirror;
        }
    }
    return best;
}

/* Builds what goes to the built's URL, or to its like on a mirror, and takes hold of that host. */
static bool aim(struct fetch *fetch, double now, struct error *err)
{
    const struct site *site = fetch->spec.site;
    struct built_request *built = &fetch->built;
    AUTO(free_at) char *given = memory_check(url_origin(built->url));
    const char *origin = arena_copy(&fetch->arena, text_of(given)).data;
    int from = fetch->redirects == 0 ? site_mirror_of(site, built->url, origin) : -1;

    if (fetch->redirects == 0)
        fetch->mirror = from >= 0 ? choose_mirror(fetch, from, now) : -1;
    if (from >= 0 && fetch->mirror != from) {
        built->url = site_move(site, built->url, from, fetch->mirror, &fetch->arena);
        origin = site->homes[fetch->mirror].origin;
    }
    buffer_truncate(&fetch->label, 0);
    conceal_label(site->secrets, built->method, built->url, &fetch->label);
    if (!outgoing_build(built, origin, site, fetch->downgraded ? NULL : site_home(site, origin),
                        fetch->credentials, &fetch->arena, &fetch->outgoing, err))
        return false;
    fetch->outgoing.once = fetch->spec.once;
    fetch->host = hosts_use(&fetch->net->hosts, origin);
    return true;
}

/* Whether all that must come before the request is there. If not, the fetch may have failed. */
static bool meets_prerequisites(struct fetch *fetch, double now)
{
    struct session *session = fetch->spec.session;

    /* An attempt keeps its token through its redirects: starting again would repeat a request. */
    if (!session || (fetch->built.url && fetch->redirects > 0))
        return true;

    enum session_state state =
        session_prepare(session, &fetch->view, fetch_transport(fetch), now, &fetch->result.error);

    if (state == SESSION_FAILED) {
        buffer_truncate(&fetch->label, 0); /* the message names the request for the token */
        fetch_finish(fetch, FETCH_FAILED);
    }
    if (state == SESSION_READY && session_moved_on(session, &fetch->view))
        fetch->built.url = NULL;
    return state == SESSION_READY;
}

/* Builds whatever is not built yet. If that fails, so does the fetch. */
static bool build(struct fetch *fetch, double now)
{
    struct error *err = &fetch->result.error;
    bool built = true;

    if (!fetch->built.url) {
        if (!fetch_leave_host(fetch))
            return false;
        arena_clear(&fetch->arena);
        buffer_truncate(&fetch->label, 0);
        fetch->redirects = 0;
        fetch->downgraded = fetch->handled = false;
        built = fetch->spec.build(fetch, err);
        if (built && fetch->idempotency_key[0])
            request_add_header(&fetch->built, "Idempotency-Key", fetch->idempotency_key,
                               &fetch->arena);
    }
    if (built && (fetch->host || aim(fetch, now, err)))
        return true;
    fetch_finish(fetch, fetch->result.lacking ? FETCH_LACKING : FETCH_FAILED);
    return false;
}

bool fetch_ends_at_gate(struct fetch *fetch, struct gate gate, double now)
{
    const struct retry_settings *retry = &fetch_transport(fetch)->retry;
    const struct host *host = fetch->host;
    struct duration_text wait = duration_text(gate.until - now);
    double run_ends = fetch->net->options.deadline;
    double page_ends = fetch->schedule.started + retry->policy.deadline;
    bool patient =
        retry->policy.attempts == PAWL_RETRY_FOREVER &&
        (retry->policy.deadline <= 0 || !fetch->schedule.policy || gate.until <= page_ends);

    if (gate.kind == GATE_BROKEN && !patient)
        fetch_fail(
            fetch, PAWL_UNAVAILABLE,
            "the circuit breaker for %s is open after %d failed requests in a row%s%s%s; run "
            "again in %s, or clear it with \"pawl reset\"",
            host->origin, host->failures, fetch->causes.length > 0 ? " (" : "",
            buffer_string(&fetch->causes), fetch->causes.length > 0 ? ")" : "", wait.string);
    else if (gate.kind == GATE_ASKED && gate.until - now > retry->max_wait)
        fetch_fail(fetch, PAWL_PAUSED,
                   "%s asked for a wait that has %s to go, which is longer than retry.max_wait "
                   "(%s); run again after that",
                   host->origin, wait.string, duration_text(retry->max_wait).string);
    else if (gate.kind != GATE_BUSY && run_ends > 0 && gate.until > run_ends)
        fetch_fail(fetch, PAWL_PAUSED,
                   "%s %s for another %s, which is past the run's time limit; run again after that",
                   host->origin, gate.kind == GATE_ASKED ? "asked for a wait" : "cannot be asked",
                   wait.string);
    return fetch->state == FETCH_FINISHED;
}

static double wait_at_gate(struct fetch *fetch, struct gate gate, double now)
{
    struct host *host = fetch->host;

    if (gate.kind == GATE_BUSY || fetch_ends_at_gate(fetch, gate, now))
        return INFINITY;
    fetch->held = fetch->held || gate.kind == GATE_PACED;
    if (is_barred(gate) && !host->wait_logged) {
        log_say(fetch->net->options.log, PAWL_LOG_INFO,
                gate.kind == GATE_ASKED ? "waiting %s, as %s asks"
                                        : "waiting %s for the circuit breaker of %s",
                duration_text(gate.until - now).string, host->origin);
        host->wait_logged = true;
    }
    return gate.until;
}

static void note_send(void *context)
{
    struct fetch *fetch = context;

    host_sent(fetch->host, fetch_transport(fetch), clock_steady());
    fetch->net->counts.requests += fetch->exchange.sends > 1;
}

static void send_request(struct fetch *fetch, double now)
{
    struct net *net = fetch->net;

    if (!fetch->schedule.policy) {
        fetch->schedule.policy = &fetch_transport(fetch)->retry.policy;
        fetch->schedule.started = now;
    }
    log_say(net->options.log, PAWL_LOG_DEBUG, "%s", fetch->label.data);
    host_begin(fetch->host, fetch_transport(fetch), now);
    response_done(&fetch->exchange.response);
    fetch->exchange = (struct exchange){.on_send = note_send, .context = fetch};
    fetch->sent_at = now;
    fetch->state = FETCH_SENT;
    if (fetch->request.spec && fetch_transport(fetch)->render)
        fetch->visit =
            visit_start(net->browser, &fetch->outgoing, fetch->request.encoding, &fetch->exchange);
    else
        fetch->transfer = transfer_start(net->transfers, &fetch->outgoing, &fetch->exchange);
    net->counts.requests++;
    net->started = true;
}

/* A fetch that is built and held back is left as it is, unless a mirror can take it. */
static bool stays_held(struct fetch *fetch, struct gate gate, double now)
{
    if (is_barred(gate) && fetch->mirror >= 0 && fetch->redirects == 0 &&
        choose_mirror(fetch, fetch->mirror, now) != fetch->mirror) {
        fetch->built.url = NULL;
        return false;
    }
    return gate.kind != GATE_OPEN;
}

double fetch_advance(struct fetch *fetch, double now)
{
    const struct transport *transport = fetch_transport(fetch);

    if (fetch->not_before > now)
        return fetch->not_before;
    if (fetch->spent) {
        fetch_finish(fetch, FETCH_SPENT);
        return INFINITY;
    }
    if (!fetch->built.url || !fetch->host ||
        !stays_held(fetch, host_gate(fetch->host, transport, now), now)) {
        if (!meets_prerequisites(fetch, now) || !build(fetch, now) || !robots_admit(fetch, now))
            return INFINITY;
    }

    struct gate gate = host_gate(fetch->host, transport, now);

    if (gate.kind != GATE_OPEN)
        return wait_at_gate(fetch, gate, now);
    send_request(fetch, now);
    return INFINITY;
}
