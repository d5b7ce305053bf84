/* The layer's promises to its caller, against a socket that the test itself answers. */
#include "base/clock.h"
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

static void start_fetch(struct bench *bench, const char *timeouts)
{
    struct error err;
    int port = 0;

    bench->listener = listen_on_loopback(&port);

    AUTO(free_at)
    char *job = memory_printf("{\"tables\": {\"t\": {\"url\": \"http://127.0.0.1:%d\", \"key\": "
                              "\"id\", \"proxy\": \"\", \"timeout\": {%s}}}}",
                              port, timeouts);

    bench->job = job_parse("job.json", text_of(job), &err);
    ck_assert_msg(bench->job, "%s", err.message);
    bench->secrets = secrets_new();
    bench->net = net_new(
        &(struct net_options){.secrets = bench->secrets, .save_host = save_host, .context = bench},
        &err);
    bench->fetch = net_fetch(bench->net, &(struct request){.table = bench->job->tables});
}

static void work_until_readable(struct bench *bench, int descriptor)
{
    while (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, 0) == 0)
        ck_assert_ptr_null(net_wait(bench->net, 0));
}

static void answer(struct bench *bench, const char *headers)
{
    AUTO(free_at)
    char *reply = memory_printf("HTTP/1.1 200 OK\r\n%sContent-Length: 2\r\n\r\n[]", headers);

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
    close(bench->peer);
    close(bench->listener);
}

START_TEST(time_that_the_caller_spends_elsewhere_causes_no_timeout)
{
    AUTO(bench_done) struct bench bench = {0};

    start_fetch(&bench, "\"connect\": 0.5, \"read\": 0.5, \"request\": 0.5");
    answer(&bench, "");
    clock_sleep(0.7, NULL);
    ck_assert_int_eq(finish(&bench)->outcome, FETCH_DELIVERED);
    ck_assert_int_eq(net_counts(bench.net).requests, 1);
    ck_assert_int_eq(bench.saves, 0);
}
END_TEST

START_TEST(a_spent_quota_is_saved_before_its_page_is_returned)
{
    AUTO(bench_done) struct bench bench = {.disk_full = _i};

    start_fetch(&bench, "");
    answer(&bench, "RateLimit-Remaining: 0\r\nRateLimit-Reset: 600\r\n");
    ck_assert_int_eq(finish(&bench)->error.status, bench.disk_full ? PAWL_STORAGE : PAWL_OK);
    ck_assert_int_eq(bench.saves, 1);
    ck_assert_double_eq_tol(bench.saved.wait_until - bench.saved.saved_at, 600, 10);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, time_that_the_caller_spends_elsewhere_causes_no_timeout);
    tcase_add_loop_test(tests, a_spent_quota_is_saved_before_its_page_is_returned, 0, 2);
}
