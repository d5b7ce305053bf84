#include "base/clock.h"
#include "unit.h"

#include <errno.h>
#include <math.h>
#include <pawl/retry.h>
#include <pthread.h>

/* An operation that fails a number of times, on a clock that only sleeping and attempts move. */
struct trial {
    int failures_left, error;
    double now, attempt_takes;
    double sleeps[16];
    size_t sleep_count;
    struct pawl_retry_report reports[16];
    size_t report_count;
    struct pawl_cancel *cancel_in_sleep;
};

static int attempt(void *context)
{
    struct trial *trial = context;

    trial->now += trial->attempt_takes;
    return trial->failures_left-- > 0 ? trial->error : 0;
}

static bool retryable(void *context, int error)
{
    (void)context;
    return error == EAGAIN;
}

static void report(void *context, const struct pawl_retry_report *news)
{
    struct trial *trial = context;

    trial->reports[trial->report_count++] = *news;
}

static double fake_now(void *context)
{
    return ((struct trial *)context)->now;
}

static void fake_sleep(void *context, double seconds)
{
    struct trial *trial = context;

    trial->sleeps[trial->sleep_count++] = seconds;
    trial->now += seconds;
    if (trial->cancel_in_sleep)
        pawl_cancel_request(trial->cancel_in_sleep);
}

static struct pawl_retry_report run(const struct pawl_retry_policy *policy, struct trial *trial)
{
    struct pawl_retry_clock clock = {fake_now, fake_sleep, trial};

    return pawl_retry(policy, &(struct pawl_retry_operation){attempt, retryable, report, trial,
                                                             trial->cancel_in_sleep, &clock});
}

static const double ladder[] = {0, 1, 5, 30, 180, 600, 3600};

/* Each is given nine failures and then a success. */
static const struct {
    struct pawl_retry_policy policy;
    enum pawl_retry_outcome outcome;
    size_t count;
    double sleeps[9];
} schedules[] = {
    {{.attempts = 8, .delay = 1, .multiplier = 2, .max_delay = 30},
     PAWL_RETRY_SPENT,
     7,
     {1, 2, 4, 8, 16, 30, 30}},
    {{.attempts = 4, .delay = 0.5, .multiplier = 3, .max_delay = 30},
     PAWL_RETRY_SPENT,
     3,
     {0.5, 1.5, 4.5}},
    {{.attempts = 6, .backoff = PAWL_BACKOFF_LINEAR, .delay = 2, .max_delay = 7},
     PAWL_RETRY_SPENT,
     5,
     {2, 4, 6, 7, 7}},
    {{.attempts = 3, .backoff = PAWL_BACKOFF_FIXED, .delay = 5, .multiplier = 2, .max_delay = 30},
     PAWL_RETRY_SPENT,
     2,
     {5, 5}},
    {{.attempts = 1, .delay = 1, .max_delay = 30}, PAWL_RETRY_SPENT, 0, {0}},
    {{.attempts = 2, .max_delay = 30, .delays = ladder, .delay_count = 7},
     PAWL_RETRY_SPENT,
     7,
     {0, 1, 5, 30, 180, 600, 3600}},
    {{.attempts = PAWL_RETRY_FOREVER, .delays = ladder, .delay_count = 7},
     PAWL_RETRY_SUCCEEDED,
     9,
     {0, 1, 5, 30, 180, 600, 3600, 3600, 3600}},
    {{.attempts = PAWL_RETRY_FOREVER, .delay = 1, .multiplier = 2, .max_delay = 30, .deadline = 15},
     PAWL_RETRY_DEADLINE,
     4,
     {1, 2, 4, 8}},
};

START_TEST(each_policy_keeps_its_schedule_exactly)
{
    struct trial trial = {.failures_left = 9, .error = EAGAIN, .now = 1000};
    struct pawl_retry_report result = run(&schedules[_i].policy, &trial);

    ck_assert_int_eq(result.outcome, schedules[_i].outcome);
    ck_assert_uint_eq(trial.sleep_count, schedules[_i].count);
    ck_assert_int_eq(result.attempts, (int)trial.sleep_count + 1);
    for (size_t i = 0; i < trial.sleep_count; i++) {
        ck_assert_double_eq(trial.sleeps[i], schedules[_i].sleeps[i]);
        ck_assert_double_eq(trial.reports[i].delay, trial.sleeps[i]);
        ck_assert_int_eq(trial.reports[i].attempts, (int)i + 1);
    }
}
END_TEST

START_TEST(the_default_is_six_attempts_with_jitter)
{
    struct trial trial = {.failures_left = 9, .error = EAGAIN};

    ck_assert_int_eq(run(NULL, &trial).attempts, 6);
    for (int i = 0; i < 5; i++)
        ck_assert(trial.sleeps[i] > exp2(i) && trial.sleeps[i] < 1.5 * exp2(i));
    ck_assert_int_eq(trial.reports[5].outcome, PAWL_RETRY_SPENT);
}
END_TEST

START_TEST(jitter_covers_its_range_however_long_it_goes_on)
{
    struct pawl_retry_policy policy = PAWL_RETRY_DEFAULT;
    struct pawl_retry_schedule schedule = {.policy = &policy, .seed = 7, .failures = 10};
    double least = INFINITY, most = 0, delay = 0;

    policy.attempts = PAWL_RETRY_FOREVER;
    for (int i = 0; i < 3000; i++) {
        ck_assert_int_eq(pawl_retry_next(&schedule, 0, 0, &delay), PAWL_RETRY_AGAIN);
        least = fmin(least, delay);
        most = fmax(most, delay);
    }
    ck_assert(least >= 30 && least < 30.1 && most > 44.9 && most < 45);
}
END_TEST

START_TEST(a_delay_that_was_asked_for_is_neither_capped_nor_jittered)
{
    struct pawl_retry_policy policy = PAWL_RETRY_DEFAULT;
    struct pawl_retry_schedule schedule = {.policy = &policy};
    double delay = 0;

    ck_assert_int_eq(pawl_retry_next(&schedule, 0, 90, &delay), PAWL_RETRY_AGAIN);
    ck_assert_double_eq(delay, 90);
}
END_TEST

START_TEST(time_in_attempts_counts_toward_the_deadline)
{
    struct pawl_retry_policy policy = PAWL_RETRY_DEFAULT;
    struct trial trial = {.failures_left = 9, .error = EAGAIN, .attempt_takes = 6};

    policy.deadline = 10;
    ck_assert_int_eq(run(&policy, &trial).outcome, PAWL_RETRY_DEADLINE);
    ck_assert_uint_eq(trial.sleep_count, 1);
}
END_TEST

START_TEST(a_permanent_error_is_not_retried)
{
    struct trial trial = {.failures_left = 9, .error = EACCES};
    struct pawl_retry_report result = run(NULL, &trial);

    ck_assert(result.outcome == PAWL_RETRY_PERMANENT && result.error == EACCES);
    ck_assert(result.attempts == 1 && trial.sleep_count == 0);
}
END_TEST

START_TEST(nothing_is_attempted_after_cancellation)
{
    struct trial trial = {
        .failures_left = 9, .error = EAGAIN, .cancel_in_sleep = pawl_cancel_new()};
    struct pawl_retry_report result = run(NULL, &trial);

    ck_assert(result.outcome == PAWL_RETRY_CANCELLED && result.attempts == 1);
    ck_assert_int_eq(run(NULL, &trial).attempts, 0);
    pawl_cancel_free(trial.cancel_in_sleep);
}
END_TEST

static void *cancel_soon(void *cancel)
{
    clock_sleep(0.02, NULL);
    pawl_cancel_request(cancel);
    return NULL;
}

START_TEST(another_thread_can_end_a_real_wait)
{
    struct pawl_retry_policy policy = {.attempts = 2, .delay = 3600, .max_delay = 3600};
    struct trial trial = {.failures_left = 9, .error = EAGAIN};
    struct pawl_cancel *cancel = pawl_cancel_new();
    struct pawl_retry_operation operation = {
        .attempt = attempt, .context = &trial, .cancel = cancel};
    pthread_t thread = {0};

    ck_assert_int_eq(pthread_create(&thread, NULL, cancel_soon, cancel), 0);
    ck_assert_int_eq(pawl_retry(&policy, &operation).outcome, PAWL_RETRY_CANCELLED);
    pthread_join(thread, NULL);
    pawl_cancel_free(cancel);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_policy_keeps_its_schedule_exactly, 0, COUNT_OF(schedules));
    tcase_add_test(tests, the_default_is_six_attempts_with_jitter);
    tcase_add_test(tests, jitter_covers_its_range_however_long_it_goes_on);
    tcase_add_test(tests, a_delay_that_was_asked_for_is_neither_capped_nor_jittered);
    tcase_add_test(tests, time_in_attempts_counts_toward_the_deadline);
    tcase_add_test(tests, a_permanent_error_is_not_retried);
    tcase_add_test(tests, nothing_is_attempted_after_cancellation);
    tcase_add_test(tests, another_thread_can_end_a_real_wait);
}
