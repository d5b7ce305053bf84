#include "net/http/transfer.h"

#include "base/clock.h"
#include "base/duration.h"
#include "base/memory.h"
#include "net/http/easy.h"
#include "net/http/receive.h"

#include <locale.h>
#include <math.h>
#include <sys/queue.h>

#define MAX_IDLE_CONNECTIONS 256L
#define LONGEST_POLL 60.0

struct transfer {
    struct transfers *owner;
    LIST_ENTRY(transfer) link; /* in running until it is done, and in spare after transfer_end */
    bool running, paused;
    CURL *easy;
    struct curl_slist *headers;
    const struct outgoing *request;
    struct receiver receiver;
    double started, sent_at;
    double heard_at;        /* NAN from when bytes arrive until the clock is next read */
    double attended_before; /* the owner's attended, at the start */
    char detail[CURL_ERROR_SIZE];
};

struct transfers {
    CURLM *multi;
    locale_t utf8; /* libcurl reads an international host name by the locale. May be NULL */
    LIST_HEAD(, transfer) running, spare;

    /* Seconds spent in work and wait. Transfers stand still at other times, so this is the clock
     * for their connect and request timeouts. */
    double attended;
};

void transfers_use_allocator(void)
{
    const struct allocator *ours = &MEMORY_ALLOCATOR;

    /* If this fails, so does the call in transfers_new, which reports it. */
    curl_global_init_mem(CURL_GLOBAL_DEFAULT, ours->allocate, free, ours->reallocate, memory_strdup,
                         ours->allocate_zeroed);
}

struct transfers *transfers_new(struct error *err)
{
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        error_format(err, PAWL_NO_MEMORY, "cannot start libcurl");
        return NULL;
    }

    struct transfers *transfers = memory_zeroed(sizeof(*transfers));

    transfers->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    transfers->multi = curl_multi_init();
    if (!transfers->multi ||
        curl_multi_setopt(transfers->multi, CURLMOPT_MAXCONNECTS, MAX_IDLE_CONNECTIONS)) {
        error_format(err, PAWL_NO_MEMORY, "cannot start libcurl's multi interface");
        transfers_free(transfers);
        return NULL;
    }
    return transfers;
}

void transfers_free(struct transfers *transfers)
{
    for (struct transfer *next = LIST_FIRST(&transfers->spare); next;) {
        struct transfer *transfer = next;

        next = LIST_NEXT(transfer, link);
        curl_easy_cleanup(transfer->easy);
        free(transfer);
    }
    curl_multi_cleanup(transfers->multi);
    curl_global_cleanup();
    if (transfers->utf8)
        freelocale(transfers->utf8);
    free(transfers);
}

static size_t on_header(char *data, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;

    transfer->heard_at = NAN;
    return receive_header(&transfer->receiver, (struct text){data, size * count})
               ? size * count
               : CURL_WRITEFUNC_ERROR;
}

static size_t on_body(char *data, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;

    transfer->heard_at = NAN;
    transfer->paused = transfer->receiver.exchange->is_full;
    if (transfer->paused)
        return CURL_WRITEFUNC_PAUSE;
    return receive_body(&transfer->receiver, (struct text){data, size * count})
               ? size * count
               : CURL_WRITEFUNC_ERROR;
}

static int on_connected(void *context, char *remote, char *local, int remote_port, int local_port)
{
    struct transfer *transfer = context;
    struct exchange *exchange = transfer->receiver.exchange;

    (void)remote, (void)local, (void)remote_port, (void)local_port;
    transfer->sent_at = transfer->heard_at = clock_steady();
    exchange->sends++;
    if (exchange->on_send)
        exchange->on_send(exchange->context);
    return CURL_PREREQFUNC_OK;
}

static CURLcode configure(struct transfer *transfer)
{
    CURL *easy = transfer->easy;
    CURLcode code = easy_configure(easy, transfer->request, &transfer->headers);

    EASY_SET(code, easy, CURLOPT_PRIVATE, transfer);
    EASY_SET(code, easy, CURLOPT_ERRORBUFFER, transfer->detail);
    EASY_SET(code, easy, CURLOPT_HEADERFUNCTION, on_header);
    EASY_SET(code, easy, CURLOPT_HEADERDATA, transfer);
    EASY_SET(code, easy, CURLOPT_WRITEFUNCTION, on_body);
    EASY_SET(code, easy, CURLOPT_WRITEDATA, transfer);
    EASY_SET(code, easy, CURLOPT_PREREQFUNCTION, on_connected);
    EASY_SET(code, easy, CURLOPT_PREREQDATA, transfer);
    return code;
}

static void run(struct transfer *transfer)
{
    if (curl_multi_add_handle(transfer->owner->multi, transfer->easy) != CURLM_OK)
        memory_exhausted();
    LIST_INSERT_HEAD(&transfer->owner->running, transfer, link);
    transfer->running = true;
    transfer->started = clock_steady();
}

static void stop(struct transfer *transfer)
{
    if (!transfer->running)
        return;
    curl_multi_remove_handle(transfer->owner->multi, transfer->easy);
    LIST_REMOVE(transfer, link);
    transfer->running = false;
}

struct transfer *transfer_start(struct transfers *transfers, const struct outgoing *request,
                                struct exchange *exchange)
{
    struct transfer *transfer = LIST_FIRST(&transfers->spare);
    CURL *easy = transfer ? transfer->easy : memory_check(curl_easy_init());

    if (transfer)
        LIST_REMOVE(transfer, link);
    else
        transfer = memory_zeroed(sizeof(*transfer));
    *transfer = (struct transfer){
        .owner = transfers,
        .easy = easy,
        .request = request,
        .receiver = {.exchange = exchange, .request = request},
        .attended_before = transfers->attended,
    };

    CURLcode code = configure(transfer);

    if (code == CURLE_OK) {
        run(transfer);
    } else {
        exchange_fail(exchange, 0, PAWL_BAD_CONFIG, "libcurl cannot make this request: %s",
                      curl_easy_strerror(code));
        exchange->done = true;
    }
    return transfer;
}

void transfer_end(struct transfer *transfer)
{
    if (!transfer)
        return;
    stop(transfer);
    receive_done(&transfer->receiver);
    easy_clear(transfer->easy);
    curl_slist_free_all(transfer->headers);
    LIST_INSERT_HEAD(&transfer->owner->spare, transfer, link);
}

void transfer_restart_clock(struct transfer *transfer)
{
    transfer->attended_before = transfer->owner->attended;
}

static bool transfers_idle(const struct transfers *transfers)
{
    return LIST_EMPTY(&transfers->running);
}

static double attended(const struct transfer *transfer)
{
    return transfer->owner->attended - transfer->attended_before;
}

static void complete(struct transfer *transfer, CURLcode code, double now)
{
    struct exchange *exchange = transfer->receiver.exchange;
    double limit = transfer->request->transport->connect_timeout;

    stop(transfer);
    if (code == CURLE_OPERATION_TIMEDOUT && exchange->sends == 0 &&
        now - transfer->started > limit * 0.9 && attended(transfer) < limit * 0.9) {
        run(transfer); /* libcurl's clock ran while nobody was there to go on connecting */
        return;
    }
    exchange->done = true;
    exchange->response.seconds = exchange->sends > 0 ? now - transfer->sent_at : 0;
    if (exchange->failed)
        return;
    if (code == CURLE_OK || transfer->receiver.body_unwanted)
        receive_finish(&transfer->receiver);
    else if (code == CURLE_OPERATION_TIMEDOUT)
        exchange_fail(exchange, FAILURE_CONNECT | FAILURE_TIMEOUT, PAWL_UNAVAILABLE,
                      "timed out: no connection within %s (timeout.connect)",
                      duration_text(limit).string);
    else
        easy_explain(transfer->easy, code, transfer->detail, exchange);
}

/* Seconds until each timeout. libcurl's own low-speed check is an average, which a burst fools. */
static double read_time_left(const struct transfer *transfer, double now)
{
    if (transfer->receiver.exchange->sends == 0)
        return INFINITY;
    return transfer->heard_at + transfer->request->transport->read_timeout - now;
}

static double request_time_left(const struct transfer *transfer)
{
    return transfer->request->transport->request_timeout - attended(transfer);
}

/* Called just after the sockets were read, so silence is the server's and not ours. */
static void check_timeouts(struct transfer *transfer, double now)
{
    const struct transport *transport = transfer->request->transport;
    struct exchange *exchange = transfer->receiver.exchange;

    if (isnan(transfer->heard_at) || transfer->paused)
        transfer->heard_at = now;
    if (read_time_left(transfer, now) <= 0)
        exchange_fail(exchange, FAILURE_TIMEOUT, PAWL_UNAVAILABLE,
                      "timed out: the server was silent for %s (timeout.read)",
                      duration_text(transport->read_timeout).string);
    else if (request_time_left(transfer) <= 0)
        exchange_fail(exchange, FAILURE_TIMEOUT, PAWL_UNAVAILABLE,
                      "timed out: no whole response within %s (timeout.request)",
                      duration_text(transport->request_timeout).string);
    if (exchange->failed)
        complete(transfer, CURLE_OK, now);
}

/* libcurl delivers what it has held back at once, which may fail or pause the transfer again. */
static void resume_paused(struct transfers *transfers, double now)
{
    for (struct transfer *next = LIST_FIRST(&transfers->running); next;) {
        struct transfer *transfer = next;

        next = LIST_NEXT(transfer, link);
        if (!transfer->paused || transfer->receiver.exchange->is_full)
            continue;
        transfer->paused = false;

        CURLcode code = curl_easy_pause(transfer->easy, CURLPAUSE_CONT);

        if (code != CURLE_OK)
            complete(transfer, code, now);
    }
}

void transfers_work(struct transfers *transfers)
{
    int count = 0;

    if (transfers_idle(transfers))
        return;

    double began = clock_steady();

    resume_paused(transfers, began);

    locale_t usual = uselocale(transfers->utf8);

    if (curl_multi_perform(transfers->multi, &count) == CURLM_OUT_OF_MEMORY)
        memory_exhausted();
    uselocale(usual);

    double now = clock_steady();

    transfers->attended += now - began;
    for (CURLMsg *message; (message = curl_multi_info_read(transfers->multi, &count));) {
        char *transfer = NULL;

        if (curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer) == CURLE_OK)
            complete((struct transfer *)transfer, message->data.result, now);
    }
    for (struct transfer *next = LIST_FIRST(&transfers->running); next;) {
        struct transfer *transfer = next;

        next = LIST_NEXT(transfer, link);
        check_timeouts(transfer, now);
    }
}

void transfers_wait(struct transfers *transfers, double until, const struct pawl_cancel *cancel)
{
    struct curl_waitfd wakeup = {.fd = cancel_descriptor(cancel), .events = CURL_WAIT_POLLIN};
    double began = clock_steady();
    double seconds = fmin(until - began, LONGEST_POLL);
    struct transfer *transfer = NULL;

    LIST_FOREACH(transfer, &transfers->running, link)
    seconds = fmin(seconds, fmin(read_time_left(transfer, began), request_time_left(transfer)));

    /* libcurl waits in whole milliseconds, which is too coarse for pacing. */
    if (transfers_idle(transfers) || seconds < 0.001 ||
        curl_multi_poll(transfers->multi, &wakeup, cancel ? 1 : 0, (int)(seconds * 1000), NULL))
        clock_sleep(transfers_idle(transfers) ? seconds : fmin(seconds, 0.001), cancel);
    transfers->attended += clock_steady() - began;
}
