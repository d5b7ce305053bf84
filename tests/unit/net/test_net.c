/* The layer's promises to its caller, against a socket that the test itself answers. */
#include "base/clock.h"
#include "base/json.h"
#include "base/memory.h"
#include "net/net.h"
#include "unit.h"

#include <netinet/in.h>
#include <poll.h>
#include <unistd.h>

struct bench {
    int listener, peer;
    struct pawl_job *job;
    struct secrets *secrets;
    struct net *net;
    struct fetch *fetch;
    struct host_state saved;
    int saves;
    bool disk_full;
};

static bool save_host(void *context, const struct host_state *state, struct error *err)
{
    struct bench *bench = context;

    bench->saved = *state;
    bench->saves++;
    return !bench->disk_full || error_set(err, PAWL_STORAGE, "the disk is full");
}

static int listen_on_loopback(int *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(address);
    int listener = socket(AF_INET, SOCK_STREAM, 0);

    ck_assert_int_eq(bind(listener, (struct sockaddr *)&address, size), 0);
    ck_assert_int_eq(listen(listener, 1), 0);
    ck_assert_int_eq(getsockname(listener, (struct sockaddr *)&address, &size), 0);
    *port = ntohs(address.sin_port);
    return listener;
}

/* settings are those of a table, whose base_url is the listener's. */
static void start_fetch_for(struct bench *bench, const char *settings, const struct value *item)
{
    struct error err;
    int port = 0;

    bench->listener = listen_on_loopback(&port);

    AUTO(free_at)
    char *job = memory_printf("{\"base_url\": \"http://127.0.0.1:%d\", \"proxy\": \"\", "
                              "\"tables\": {\"t\": {\"key\": \"id\", %s}}}",
                              port, settings);

    bench->job = job_parse("job.json", text_of(job), &err);
    ck_assert_msg(bench->job, "%s", err.message);
    bench->secrets = secrets_new();
    bench->net = net_new(
        &(struct net_options){.secrets = bench->secrets, .save_host = save_host, .context = bench},
        &err);
    bench->fetch =
        net_fetch(bench->net, &(struct request){.spec = &bench->job->tables->request,
                                                .transport = &bench->job->tables->transport,
                                                .bindings.each = item});
}

static void start_fetch(struct bench *bench, const char *settings)
{
    AUTO(free_at) char *all = memory_printf("\"url\": \"/\", %s", settings);

    start_fetch_for(bench, all, NULL);
}

static void work_until_readable(struct bench *bench, int descriptor)
{
    while (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, 0) == 0)
        ck_assert_ptr_null(net_wait(bench->net, 0));
}

static void answer(struct bench *bench, int status, const char *headers)
{
    AUTO(free_at)
    char *reply = memory_printf("HTTP/1.1 %d X\r\n%sContent-Length: 2\r\n\r\n[]", status, headers);

    work_until_readable(bench, bench->listener);
    bench->peer = accept(bench->listener, NULL, NULL);
    work_until_readable(bench, bench->peer);
    ck_assert_int_eq(write(bench->peer, reply, strlen(reply)), (ssize_t)strlen(reply));
}

static struct fetch_result *finish(struct bench *bench)
{
    ck_assert_ptr_eq(net_wait(bench->net, 30), bench->fetch);
    return fetch_result(bench->fetch);
}

static void bench_done(struct bench *bench)
{
    fetch_free(bench->fetch);
    net_free(bench->net);
    secrets_free(bench->secrets);
    pawl_job_free(bench->job);
    if (bench->peer > 0)
        close(bench->peer);
    close(bench->listener);
}

START_TEST(time_that_the_caller_spends_elsewhere_causes_no_timeout)
{
    AUTO(bench_done) struct bench bench = {0};

    start_fetch(&bench, "\"timeout\": {\"connect\": 0.5, \"read\": 0.5, \"request\": 0.5}");
    answer(&bench, 200, "");
    clock_sleep(0.7, NULL);
    ck_assert_int_eq(finish(&bench)->outcome, FETCH_DELIVERED);
    ck_assert_int_eq(net_account(bench.net)->requests, 1);
    ck_assert_int_eq(bench.saves, 0);
}
END_TEST

START_TEST(a_spent_quota_is_saved_before_its_page_is_returned)
{
    AUTO(bench_done) struct bench bench = {.disk_full = _i};

    start_fetch(&bench, "\"concurrency\": 1");
    answer(&bench, 200, "RateLimit-Remaining: 0\r\nRateLimit-Reset: 600\r\n");
    ck_assert_int_eq(finish(&bench)->error.status, bench.disk_full ? PAWL_STORAGE : PAWL_OK);
    ck_assert_int_eq(bench.saves, 1);
    ck_assert_double_eq_tol(bench.saved.wait_until - bench.saved.saved_at, 600, 10);
}
END_TEST

START_TEST(the_last_attempts_status_is_given_when_retries_are_spent)
{
    AUTO(bench_done) struct bench bench = {0};
    bool second_is_answered = _i;

    start_fetch(&bench, "\"retry\": {\"attempts\": 2}, \"timeout\": {\"read\": 0.5}");
    answer(&bench, 500, "Connection: close\r\n");

    int first = bench.peer;

    if (second_is_answered)
        answer(&bench, 503, "");

    const struct fetch_result *result = finish(&bench);

    ck_assert_int_eq(result->outcome, FETCH_FAILED);
    ck_assert_int_eq(result->status, second_is_answered ? 503 : 0);
    if (second_is_answered)
        close(first);
}
END_TEST

START_TEST(a_request_that_failed_before_does_not_open_a_working_origins_breaker)
{
    AUTO(bench_done) struct bench bench = {0};
    bool failed_before = _i;

    start_fetch(&bench, "\"retry\": {\"attempts\": 1}, \"breaker\": {\"failures\": 1}");
    answer(&bench, 200, "Connection: close\r\n");
    ck_assert_int_eq(finish(&bench)->outcome, FETCH_DELIVERED);
    fetch_free(bench.fetch);
    close(bench.peer);
    bench.fetch = net_fetch(bench.net, &(struct request){.spec = &bench.job->tables->request,
                                                         .transport = &bench.job->tables->transport,
                                                         .failed_before = failed_before});
    answer(&bench, 500, "");
    ck_assert_int_eq(finish(&bench)->status, 500);
    ck_assert_int_eq(bench.saved.open_until > 0, !failed_before);
}
END_TEST

static const struct {
    const char *url, *item;
    const char *lacking; /* NULL if the item's value is there, but cannot be used */
} UNFIT_ITEMS[] = {
    {"/u/{{each.id}}", "{\"name\": 1}", "{{each.id}}"},
    {"/u/{{each.id}}", "{\"id\": null}", "{{each.id}}"},
    {"/u/{{each.name}}/{{each.id}}/x", "{\"name\": 1, \"id\": \"\"}", "{{each.id}}"},
    {"{{each.link}}", "{\"link\": \" \"}", "{{each.link}}"},
    {"{{each.link}}", "{\"link\": null}", "{{each.link}}"},
    {"/u/{{each.day|%Y}}", "{\"day\": null}", "{{each.day|%Y}}"},
    {"/u/{{each.day|%Y}}", "{\"day\": \"soon\"}", NULL},
    {"/u/{{each.id}}", "{\"id\": \"..\"}", NULL},
};

START_TEST(an_item_that_lacks_a_value_has_an_outcome_of_its_own)
{
    AUTO(arena_done) struct arena arena = {0};
    AUTO(bench_done) struct bench bench = {0};
    const char *lacking = UNFIT_ITEMS[_i].lacking;
    struct error err;

    start_fetch_for(&bench,
                    arena_printf(&arena, "\"url\": \"%s\", \"for_each\": {\"table\": \"other\"}",
                                 UNFIT_ITEMS[_i].url),
                    json_parse(&arena, text_of(UNFIT_ITEMS[_i].item), JSON_WHOLE, &err));

    const struct fetch_result *result = finish(&bench);

    ck_assert_int_eq(result->outcome, lacking ? FETCH_LACKING : FETCH_FAILED);
    ck_assert_pstr_eq(result->lacking ? result->lacking->written : NULL, lacking);
    ck_assert_int_eq(result->error.status, PAWL_BAD_DATA);
    ck_assert_int_eq(net_account(bench.net)->requests, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_request_that_failed_before_does_not_open_a_working_origins_breaker,
                        0, 2);
    tcase_add_loop_test(tests, the_last_attempts_status_is_given_when_retries_are_spent, 0, 2);
    tcase_add_loop_test(tests, an_item_that_lacks_a_value_has_an_outcome_of_its_own, 0,
                        COUNT_OF(UNFIT_ITEMS));
    tcase_add_test(tests, time_that_the_caller_spends_elsewhere_causes_no_timeout);
    tcase_add_loop_test(tests, a_spent_quota_is_saved_before_its_page_is_returned, 0, 2);
}
