#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"

#include <limits.h>
#include <math.h>
#include <pawl/retry.h>

static bool is_spent(const struct pawl_retry_policy *policy, int failures)
{
    if (policy->attempts == PAWL_RETRY_FOREVER)
        return false;
    if (policy->delay_count > 0)
        return (size_t)failures > policy->delay_count;
    return failures >= policy->attempts;
}

static double plain_delay(const struct pawl_retry_policy *policy, int failures)
{
    double delay = policy->delay;

    if (policy->delay_count > 0)
        return policy->delays[MIN((size_t)failures, policy->delay_count) - 1];
    if (policy->backoff == PAWL_BACKOFF_LINEAR)
        delay *= failures;
    else if (policy->backoff == PAWL_BACKOFF_EXPONENTIAL && delay > 0)
        delay *= pow(policy->multiplier, failures - 1);
    return fmin(delay, policy->max_delay);
}

/* From 1 up to 1.5. */
static double jitter_factor(const struct pawl_retry_schedule *schedule)
{
    struct text step = {(const char *)&schedule->failures, sizeof(schedule->failures)};

    return 1 + (double)(text_hash(step, schedule->seed) >> 11) * 0x1p-54;
}

enum pawl_retry_outcome pawl_retry_next(struct pawl_retry_schedule *schedule, double now,
                                        double asked, double *delay)
{
    const struct pawl_retry_policy *policy = schedule->policy;

    if (schedule->failures < INT_MAX)
        schedule->failures++;
    if (is_spent(policy, schedule->failures))
        return PAWL_RETRY_SPENT;

    double wait = plain_delay(policy, schedule->failures);

    if (asked > 0)
        wait = asked;
    else if (policy->jitter)
        wait *= jitter_factor(schedule);
    if (policy->deadline > 0 && now + wait > schedule->started + policy->deadline)
        return PAWL_RETRY_DEADLINE;
    *delay = wait;
    return PAWL_RETRY_AGAIN;
}

static double time_now(const struct pawl_retry_clock *clock)
{
    return clock ? clock->now(clock->context) : clock_steady();
}

static struct pawl_retry_report attempt_once(const struct pawl_retry_operation *operation,
                                             struct pawl_retry_schedule *schedule)
{
    struct pawl_retry_report report = {
        .outcome = PAWL_RETRY_SUCCEEDED,
        .attempts = MIN(schedule->failures, INT_MAX - 1) + 1,
        .error = operation->attempt(operation->context),
    };

    if (report.error == 0)
        return report;
    if (operation->retryable && !operation->retryable(operation->context, report.error))
        report.outcome = PAWL_RETRY_PERMANENT;
    else
        report.outcome = pawl_retry_next(schedule, time_now(operation->clock), 0, &report.delay);
    if (operation->report)
        operation->report(operation->context, &report);
    return report;
}

struct pawl_retry_report pawl_retry(const struct pawl_retry_policy *policy,
                                    const struct pawl_retry_operation *operation)
{
    static const struct pawl_retry_policy usual = PAWL_RETRY_DEFAULT;
    const struct pawl_retry_clock *clock = operation->clock;
    struct pawl_retry_schedule schedule = {
        .policy = policy ? policy : &usual,
        .started = time_now(clock),
        .seed = random_bits(),
    };
    struct pawl_retry_report report = {0};

    while (!pawl_cancel_requested(operation->cancel)) {
        report = attempt_once(operation, &schedule);
        if (report.outcome != PAWL_RETRY_AGAIN)
            return report;
        if (clock)
            clock->sleep(clock->context, report.delay);
        else
            clock_sleep(report.delay, operation->cancel);
    }
    report.outcome = PAWL_RETRY_CANCELLED;
    report.delay = 0;
    return report;
}
