/* One client at a time against models of servers' limiters, on a clock that is only a number. */
#include "base/text.h"
#include "net/throttle/pace.h"
#include "unit.h"

#include <math.h>

#define LATENCY 0.0003

struct limiter {
    enum { BUCKET, WINDOW, CHANCE } kind;
    double rate;  /* a second; for CHANCE, the share that is refused */
    double burst; /* for WINDOW, its length in seconds */
    double used, at;
    uint64_t seed;
};

static double draw(uint64_t *seed)
{
    *seed = text_hash(TEXT("next"), *seed);
    return (double)(*seed >> 11) * 0x1p-53;
}

static bool admits(struct limiter *limiter, double now)
{
    double room = limiter->burst;

    if (limiter->kind == CHANCE)
        return draw(&limiter->seed) >= limiter->rate;
    if (limiter->kind == BUCKET)
        limiter->used = fmax(0, limiter->used - (now - limiter->at) * limiter->rate);
    else if (floor(now / limiter->burst) > floor(limiter->at / limiter->burst))
        limiter->used = 0;
    if (limiter->kind == WINDOW)
        room = limiter->rate * limiter->burst - 1;
    limiter->at = now;
    if (limiter->used > room)
        return false;
    limiter->used++;
    return true;
}

struct tally {
    double refused; /* share of all requests */
    double rate;    /* accepted a second */
};

static struct tally collect(struct pace *pace, struct limiter *limiter, int pages, double delay)
{
    double began = fmax(100, pace->slot + 1), now = began, backoff = delay;
    int refused = 0;

    for (int done = 0; done < pages;) {
        bool held = pace_next(pace, 0) > now;

        now = fmax(now, pace_next(pace, 0));
        pace_take(pace, 0, now);
        if (admits(limiter, now)) {
            pace_accepted(pace, now, held);
            backoff = delay;
            done++;
        } else {
            pace_refused(pace, now, now + LATENCY);
            now += backoff;
            backoff = fmin(backoff * 2, 30);
            refused++;
        }
        now += LATENCY;
    }
    return (struct tally){(double)refused / (pages + refused), pages / (now - began)};
}

static const struct limiter limiters[] = {
    {.rate = 50},
    {.rate = 50, .burst = 5},
    {.rate = 50, .burst = 10},
    {.rate = 50, .burst = 50},
    {.rate = 1},
    {.rate = 5, .burst = 10},
    {.rate = 0.1, .burst = 2},
    {.rate = 1000, .burst = 20},
    {.kind = WINDOW, .rate = 20, .burst = 1},
    {.kind = WINDOW, .rate = 1, .burst = 60},
};

START_TEST(an_unannounced_limit_is_found_and_held)
{
    struct limiter limiter = limiters[_i / 2];
    double delay = _i % 2 ? 1.25 : 0.005;
    struct pace pace = {0};
    struct tally first = collect(&pace, &limiter, 400, delay);
    struct tally later = collect(&pace, &limiter, 4000, delay);

    ck_assert_double_lt(first.refused, 0.05);
    ck_assert_double_lt(later.refused, 0.015);

    /* At a thousand a second, the backoffs take most of the time. */
    double reachable = fmin(limiter.rate, delay > 1 ? 200 : INFINITY);

    ck_assert_double_gt(later.rate, (limiter.kind == WINDOW ? 0.5 : 0.8) * reachable);
}
END_TEST

START_TEST(the_pace_follows_a_limit_that_changes)
{
    struct limiter limiter = {.rate = 50, .burst = 5};
    struct pace pace = {0};

    collect(&pace, &limiter, 1000, 1);
    limiter.rate = 5;
    ck_assert_double_lt(collect(&pace, &limiter, 500, 1).refused, 0.04);
    limiter.rate = 1e9;
    collect(&pace, &limiter, 2000, 1);
    ck_assert(pace.rate > 2000 && pace.learnt == 0);
}
END_TEST

START_TEST(refusals_that_no_pace_would_cure_do_not_bring_it_to_a_crawl)
{
    struct limiter limiter = {.kind = CHANCE, .rate = _i % 2 ? 0.1 : 0.25, .seed = (uint64_t)_i};
    struct pace pace = {0};
    struct tally tally = collect(&pace, &limiter, 2000, _i < 2 ? 0.005 : 1);

    ck_assert_double_gt(tally.rate, _i % 2 ? 3 : 0.8);
}
END_TEST

START_TEST(a_set_rate_is_nearly_reached_and_never_passed_in_any_second)
{
    static const int rates[] = {2, 50, 99, 200, 2000};
    static double sent[10000];
    int rate = rates[_i], count = rate * 5;
    struct pace pace = {0};
    uint64_t seed = 3;
    double now = 100;

    for (int i = 0; i < count; i++) {
        /* Wake-ups are a little late, and now and then very. */
        double late = draw(&seed) < 0.002 ? 0.005 : draw(&seed) * 0.0002;

        now = fmax(now, pace_next(&pace, 1.0 / rate)) + late;
        pace_take(&pace, 1.0 / rate, now);
        sent[i] = now;
        ck_assert(i < rate || now - sent[i - rate] >= 1);
        ck_assert(i == 0 || rate > 100 || now - sent[i - 1] >= 1.0 / rate - 1e-9);
    }
    ck_assert_double_gt((count - 1) / (now - sent[0]), 0.95 * rate);
}
END_TEST

START_TEST(a_server_that_is_late_to_read_still_sees_the_spacing)
{
    struct pace pace = {0};
    double now = 100, read_at = 0;

    for (int i = 0; i < 500; i++) {
        double sent_at = fmax(now, pace_next(&pace, 0.02));
        double last_read_at = read_at;

        pace_take(&pace, 0.02, sent_at);
        read_at = sent_at + (i % 50 == 9 ? 0.012 : 0);
        now = read_at + LATENCY;
        pace_answered(&pace, 0.02, sent_at, now);
        ck_assert_double_ge(read_at - last_read_at, 0.02 - 1e-9);
    }
}
END_TEST

START_TEST(uneven_reply_times_cost_little_of_the_rate)
{
    struct pace pace = {0};
    uint64_t seed = 5;
    double now = 100;

    for (int i = 0; i < 500; i++) {
        double sent_at = fmax(now, pace_next(&pace, 1));

        pace_take(&pace, 1, sent_at);
        now = sent_at + 0.9 * draw(&seed);
        pace_answered(&pace, 1, sent_at, now);
    }
    ck_assert_double_gt(500 / (now - 100), 0.96);
}
END_TEST

START_TEST(a_slow_handshake_does_not_bunch_requests)
{
    struct pace pace = {0};

    pace_take(&pace, 0.1, 100);
    pace_sent(&pace, 0.1, 100.08);
    ck_assert_double_ge(pace_next(&pace, 0.1), 100.18 - 1e-9);
}
END_TEST

START_TEST(refusals_of_requests_that_left_together_count_once)
{
    struct pace pace = {0};

    pace_refused(&pace, 100, 100.1);

    double rate = pace.rate;

    for (int i = 0; i < 20; i++)
        pace_refused(&pace, 100, 100.2);
    ck_assert_double_eq(pace.rate, rate);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_unannounced_limit_is_found_and_held, 0, 2 * COUNT_OF(limiters));
    tcase_add_test(tests, the_pace_follows_a_limit_that_changes);
    tcase_add_loop_test(tests, refusals_that_no_pace_would_cure_do_not_bring_it_to_a_crawl, 0, 4);
    tcase_add_loop_test(tests, a_set_rate_is_nearly_reached_and_never_passed_in_any_second, 0, 5);
    tcase_add_test(tests, a_server_that_is_late_to_read_still_sees_the_spacing);
    tcase_add_test(tests, uneven_reply_times_cost_little_of_the_rate);
    tcase_add_test(tests, a_slow_handshake_does_not_bunch_requests);
    tcase_add_test(tests, refusals_of_requests_that_left_together_count_once);
}
