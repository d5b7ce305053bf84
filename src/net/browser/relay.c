#include "net/browser/relay.h"

#include "base/base64.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/url.h"
#include "net/throttle/wait_hints.h"

#include <strings.h>

enum { MAX_UNDER_WAY = 6 };

struct relayed {
    STAILQ_ENTRY(relayed) link;
    const char *id;
    struct outgoing request;
    struct exchange exchange;
    struct transfer *transfer;
    struct arena arena;
};

static void relayed_free(struct relayed *relayed)
{
    transfer_end(relayed->transfer);
    response_done(&relayed->exchange.response);
    arena_done(&relayed->arena);
    free(relayed);
}

void relay_done(struct relay *relay)
{
    while (!relay_idle(relay)) {
        struct relayed *first = STAILQ_FIRST(&relay->requests);

        STAILQ_REMOVE_HEAD(&relay->requests, link);
        relayed_free(first);
    }
}

/* words has a space before and after each. */
static bool is_among(const char *word, const char *words)
{
    AUTO(free_at) char *spaced = memory_printf(" %s ", word);

    return strcasestr(words, spaced);
}

static void refuse(struct relay *relay, const char *id)
{
    devtools_call(relay->devtools, relay->session, "Fetch.failRequest",
                  "{\"requestId\":%s,\"errorReason\":\"BlockedByClient\"}", id);
}

void relay_answer(struct relay *relay, const char *id, const struct response *response,
                  const char *type)
{
    AUTO(arena_done) struct arena arena = {0};
    AUTO(buffer_done) struct buffer headers = {0};

    if (type)
        buffer_printf(&headers, "Content-Type: %s%c", type, '\0');
    for (const struct header *each = response->headers; each; each = each->next) {
        if (!is_among(each->name,
                      " Content-Encoding Content-Length Content-Disposition Transfer-Encoding ") &&
            !(type && strcasecmp(each->name, "Content-Type") == 0))
            buffer_printf(&headers, "%s: %s%c", each->name, each->value, '\0');
    }

    devtools_call(relay->devtools, relay->session, "Fetch.fulfillRequest",
                  "{\"requestId\":%s,\"responseCode\":%v,\"responsePhrase\":\"-\","
                  "\"binaryResponseHeaders\":%s,\"body\":%s}",
                  id, value_integer(&arena, response->status),
                  base64(&arena, buffer_text(&headers)),
                  base64(&arena, buffer_text(&response->body)));
}

/* Unless there is one of that name. Two sets of cookies are joined. */
static void add_header(struct relayed *relayed, const char *name, const char *value)
{
    struct header **end = &relayed->request.headers;

    while (*end && strcasecmp((*end)->name, name) != 0)
        end = &(*end)->next;
    if (!*end) {
        *end = ARENA_NEW(&relayed->arena, struct header, 1);
        **end = (struct header){arena_printf(&relayed->arena, "%s", name),
                                arena_printf(&relayed->arena, "%s", value), NULL};
    } else if (strcasecmp(name, "Cookie") == 0) {
        (*end)->value = arena_printf(&relayed->arena, "%s; %s", (*end)->value, value);
    }
}

static void add_headers(struct relayed *relayed, const struct relay *relay,
                        const struct value *asked, bool at_home)
{
    for (const struct header *each = relay->page->headers; each; each = each->next) {
        bool of_the_page = is_among(
            each->name, " Accept Content-Type Idempotency-Key If-None-Match If-Modified-Since ");

        if (at_home ? !of_the_page
                    : is_among(each->name, " User-Agent Accept-Encoding ") &&
                          !secrets_found(relay->secrets, text_of(each->value)))
            add_header(relayed, each->name, each->value);
    }
    VALUE_FOR_EACH(each, asked) {
        bool in_jar = relayed->request.cookies && is_among(each->name.data, " Cookie ");

        if (!in_jar && (at_home || !secrets_found(relay->secrets, each->text)))
            add_header(relayed, each->name.data, each->text.data);
    }
}

static void enqueue(struct relay *relay, const char *id, const struct value *asked, const char *url,
                    const char *origin, bool at_home)
{
    struct relayed *relayed = memory_zeroed(sizeof(*relayed));
    struct arena *arena = &relayed->arena;
    const char *method = devtools_string(asked, "method");
    const struct value *body = value_member(asked, "postData");
    bool reads = is_among(method, " GET HEAD ");

    relayed->id = arena_copy(arena, text_of(id)).data;
    relayed->request = (struct outgoing){
        .transport = relay->page->transport,
        .method = arena_copy(arena, text_of(method)).data,
        .url = arena_copy(arena, text_of(url)).data,
        .origin = arena_copy(arena, text_of(origin)).data,
        .body = reads ? (struct text){0} : arena_copy(arena, body ? body->text : TEXT("")),
        .proxy = relay->page->proxy,
        .own = at_home && relay->page->own,
        .once = !reads,
        .cookies = at_home ? relay->page->cookies : NULL,
    };
    add_headers(relayed, relay, value_member(asked, "headers"), at_home);
    if (relay_idle(relay))
        STAILQ_INIT(&relay->requests);
    STAILQ_INSERT_TAIL(&relay->requests, relayed, link);
}

void relay_request(struct relay *relay, const struct value *paused, const char *frame)
{
    const struct value *asked = value_member(paused, "request");
    const char *id = devtools_string(paused, "requestId");
    const char *kind = devtools_string(paused, "resourceType");
    AUTO(free_at) char *url = url_resolve(NULL, text_of(devtools_string(asked, "url")));
    AUTO(free_at) char *origin = url ? url_origin(url) : NULL;
    bool same_origin = origin && strcmp(origin, relay->page->origin) == 0;
    bool moves = strcmp(kind, "Document") == 0;

    /* Pictures, fonts and frames add nothing to the page's HTML. */
    bool needed = moves ? strcmp(devtools_string(paused, "frameId"), frame) == 0
                        : is_among(kind, " Script Stylesheet XHR Fetch Preflight ");

    /* Scripts report the page's address to others, and it may hold a secret. */
    bool leaks = origin && !same_origin &&
                 (secrets_found(relay->secrets, text_of(url)) ||
                  secrets_found(relay->secrets, text_of(devtools_string(asked, "postData"))));

    if (!origin || !needed || leaks || ++relay->count > RELAY_MAX_REQUESTS) {
        refuse(relay, id);
        return;
    }
    relay->left_origin |= moves && !same_origin;
    enqueue(relay, id, asked, url, origin, same_origin && !relay->left_origin);
}

static void finish(struct relay *relay, struct relayed *relayed)
{
    struct exchange *exchange = &relayed->exchange;
    const struct transport *transport = relayed->request.transport;
    bool at_home = strcmp(relayed->request.origin, relay->page->origin) == 0;
    int status = exchange->response.status;

    if (at_home)
        relay->wait = MAX(relay->wait, wait_hints_read(&exchange->response, clock_wall()).wait);
    if (exchange->failed) {
        error_format(&relay->trouble, PAWL_UNAVAILABLE, "%s: %s", relayed->request.url,
                     exchange->error.message);
        relay->trouble_kind |= at_home ? exchange->failure : 0;
        refuse(relay, relayed->id);
        return;
    }
    if (status >= 400)
        error_format(&relay->trouble, PAWL_UNAVAILABLE, "%s: HTTP %d", relayed->request.url,
                     status);
    if (at_home && status_list_has(transport->retry.statuses, status))
        relay->trouble_kind |= FAILURE_TIMEOUT;
    relay_answer(relay, relayed->id, &exchange->response, NULL);
}

void relay_work(struct relay *relay)
{
    struct relayed *next = STAILQ_FIRST(&relay->requests);

    for (int under_way = 0; next && under_way < MAX_UNDER_WAY;) {
        struct relayed *relayed = next;

        next = STAILQ_NEXT(relayed, link);
        if (!relayed->transfer)
            relayed->transfer =
                transfer_start(relay->transfers, &relayed->request, &relayed->exchange);
        under_way += !relayed->exchange.done;
        if (relayed->exchange.done) {
            finish(relay, relayed);
            STAILQ_REMOVE(&relay->requests, relayed, relayed, link);
            relayed_free(relayed);
        }
    }
}
