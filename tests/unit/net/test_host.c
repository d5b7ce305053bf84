#include "net/throttle/hosts.h"
#include "unit.h"

#include <stdio.h>

#define WALL 1800000000.0

static const struct transport settings = {.breaker_failures = 3, .breaker_cooldown = 300};
static const struct wait_hints no_hints = {.remaining = -1};

static int gate_at(const struct host *host, double now)
{
    return host_gate(host, &settings, now).kind;
}

static void begin(struct host *host, double now)
{
    ck_assert_int_eq(gate_at(host, now), GATE_OPEN);
    host_begin(host, &settings, now);
}

static void exchange(struct host *host, int kind, struct wait_hints hints, double now)
{
    begin(host, now);
    host_end(host, &settings, &(struct host_news){kind, hints, now, .since = now}, now);
}

START_TEST(the_breaker_opens_and_then_lets_one_probe_through)
{
    struct host host = {0};

    for (int i = 0; i < 3; i++)
        exchange(&host, NEWS_FAILED, no_hints, 10);
    ck_assert(host.urgent && gate_at(&host, 309) == GATE_BROKEN);
    begin(&host, 310);
    ck_assert_int_eq(gate_at(&host, 310), GATE_BUSY);
    host_end(&host, &settings, &(struct host_news){NEWS_FAILED, no_hints, 310, .since = 310}, 311);
    ck_assert_double_eq(host_gate(&host, &settings, 312).until, 611);
    exchange(&host, NEWS_ANSWERED, no_hints, 611);
    begin(&host, 611);
    begin(&host, 611);
}
END_TEST

START_TEST(only_failures_in_a_row_count_and_ordinary_work_saves_nothing)
{
    struct host host = {0};

    for (int i = 0; i < 30; i++)
        exchange(&host, i % 3 == 2 ? NEWS_ANSWERED : NEWS_FAILED, no_hints, 10);
    ck_assert(!host_changed(&host));
}
END_TEST

static void fail_with(struct host *host, struct host_news news, double now)
{
    news.kind = NEWS_FAILED;
    news.hints = no_hints;
    begin(host, now);
    host_end(host, &settings, &news, now + 0.5);
}

START_TEST(fetches_that_overlap_count_as_one_failure)
{
    struct host host = {0};

    /* Ten fetches begin together every 100 seconds. No two requests are out together. */
    for (int wave = 1; wave <= 2; wave++) {
        for (int i = 0; i < 10; i++)
            fail_with(&host, (struct host_news){.since = wave * 100}, wave * 100 + i);
        ck_assert_int_eq(host.failures, wave);
    }
}
END_TEST

START_TEST(later_attempts_of_a_fetch_do_not_count)
{
    struct host host = {0};

    for (int i = 0; i < 10; i++)
        fail_with(&host, (struct host_news){.since = i, .is_repeat = i > 0}, i);
    ck_assert_int_eq(host.failures, 1);
}
END_TEST

START_TEST(a_known_failure_counts_only_until_the_host_has_answered)
{
    struct host host = {0};

    exchange(&host, NEWS_THROTTLED, (struct wait_hints){.wait = 1, .remaining = -1}, 1);
    fail_with(&host, (struct host_news){.since = 10, .failed_before = true}, 10);
    ck_assert_int_eq(host.failures, 1);
    exchange(&host, NEWS_ANSWERED, no_hints, 11);
    for (int now = 12; now < 20; now++)
        fail_with(&host, (struct host_news){.since = now, .failed_before = true}, now);
    ck_assert_int_eq(host.failures, 0);
    fail_with(&host, (struct host_news){.since = 20}, 20);
    ck_assert_int_eq(host.failures, 1);
}
END_TEST

START_TEST(requests_in_flight_count_against_the_quota)
{
    struct host host = {0};

    exchange(&host, NEWS_ANSWERED, (struct wait_hints){.remaining = 3}, 10);
    for (int i = 0; i < 3; i++)
        begin(&host, 11);
    ck_assert_int_eq(gate_at(&host, 11), GATE_BUSY);

    /* The replies arrive last first, and the stale counts must not reopen the gate. */
    for (int left = 0; left < 3; left++) {
        struct wait_hints hints = {.wait = left == 0 ? 60 : 0, .remaining = left};

        host_end(&host, &settings, &(struct host_news){NEWS_ANSWERED, hints, 11, .since = 11}, 12);
    }
    ck_assert_int_eq(gate_at(&host, 71), GATE_ASKED);
    begin(&host, 72);
    ck_assert_int_eq(gate_at(&host, 72), GATE_BUSY);
}
END_TEST

START_TEST(a_refusal_halves_the_requests_in_flight)
{
    struct host host = {0};
    struct wait_hints wait = {.wait = 1, .remaining = -1};

    for (int i = 0; i < 8; i++)
        begin(&host, 10);
    for (int i = 0; i < 8; i++)
        host_end(&host, &settings,
                 &(struct host_news){i ? NEWS_ANSWERED : NEWS_THROTTLED, wait, 10, .since = 10},
                 10);
    for (int i = 0; i < 4; i++)
        begin(&host, 11);
    ck_assert_int_eq(gate_at(&host, 11), GATE_BUSY);
}
END_TEST

static double wait_after_restart(struct host_state *state, double wall_now)
{
    struct host host = {0};

    host_import(&host, state, 5, wall_now);
    if (host_changed(&host))
        *state = host_export(&host, 5, wall_now);
    return host_gate(&host, &settings, 5).until - 5;
}

START_TEST(a_saved_wait_runs_out_whichever_way_the_clock_jumps)
{
    struct host host = {0};

    exchange(&host, NEWS_THROTTLED, (struct wait_hints){.wait = 3600}, 777);

    struct host_state state = host_export(&host, 777, WALL);

    ck_assert_double_eq(wait_after_restart(&state, WALL + 600), 3000);
    ck_assert_double_eq(wait_after_restart(&state, WALL + 1e8), 0);
    ck_assert_double_eq(wait_after_restart(&state, WALL - 1e8), 3600);
    ck_assert_double_eq(wait_after_restart(&state, WALL - 1e8 + 3600), 0);
}
END_TEST

START_TEST(many_hosts_are_forgotten_but_their_waits_are_not)
{
    AUTO(hosts_done) struct hosts hosts = {0};
    struct host *busy = hosts_use(&hosts, "http://busy:80");

    for (int i = 0; i < 100000; i++) {
        char origin[32];

        snprintf(origin, sizeof(origin), "http://%d:80", i);

        struct host *host = hosts_use(&hosts, origin);

        host->wait_until = i == 0 ? 500 : 0;
        hosts_release(&hosts, host, 10);
    }
    ck_assert_uint_le(hosts.idle_count, HOSTS_IDLE_LIMIT + 1);
    ck_assert_double_eq(hosts_use(&hosts, "http://0:80")->wait_until, 500);
    ck_assert_ptr_eq(hosts_use(&hosts, "http://busy:80"), busy);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_breaker_opens_and_then_lets_one_probe_through);
    tcase_add_test(tests, only_failures_in_a_row_count_and_ordinary_work_saves_nothing);
    tcase_add_test(tests, fetches_that_overlap_count_as_one_failure);
    tcase_add_test(tests, later_attempts_of_a_fetch_do_not_count);
    tcase_add_test(tests, a_known_failure_counts_only_until_the_host_has_answered);
    tcase_add_test(tests, requests_in_flight_count_against_the_quota);
    tcase_add_test(tests, a_refusal_halves_the_requests_in_flight);
    tcase_add_test(tests, a_saved_wait_runs_out_whichever_way_the_clock_jumps);
    tcase_add_test(tests, many_hosts_are_forgotten_but_their_waits_are_not);
}
