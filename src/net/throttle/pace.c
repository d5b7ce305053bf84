/* Each refusal costs a backoff, and coming down from full speed would take many. So the first one
 * drops to a modest rate, from which a quick search goes up. After the next, the rate sits a little
 * under the limit and creeps back to it over hundreds of requests. */
#include "net/throttle/pace.h"

#include <math.h>

#define MARGIN 0.02       /* spacing is this much wider than asked, for uneven delivery */
#define FINE_SPACING 0.01 /* under this, the system cannot wake us evenly enough... */
#define FINE_CATCH_UP \
    0.015                  /* ...so this much lateness is made up: less than MARGIN of a second \
                            */
#define YIELD 0.015        /* the share of time that may be given up for late replies */
#define FIRST_RATE 25.0    /* where a search starts */
#define SEARCH_GROWTH 1.05 /* with each accepted request */
#define SLOWEST_RATE (1.0 / 30)
#define FASTEST_RATE 5000.0   /* past this there is no limit to speak of */
#define RETURN_REQUESTS 400.0 /* how many it takes to make up a cut */

static double spacing(const struct pace *pace, double interval)
{
    return fmax(interval * (1 + MARGIN), pace->rate > 0 ? 1 / pace->rate : 0);
}

/* How late a request may be without delaying those after it. */
static double catch_up(double gap)
{
    return gap < FINE_SPACING ? FINE_CATCH_UP : gap * MARGIN / (1 + MARGIN);
}

double pace_next(const struct pace *pace, double interval)
{
    double gap = spacing(pace, interval);

    return pace->slot > 0 && gap > 0 ? pace->slot + gap : 0;
}

void pace_take(struct pace *pace, double interval, double now)
{
    double due = pace_next(pace, interval);

    /* After a pause there is nothing to make up. */
    pace->slot = now - due > 2 * FINE_CATCH_UP ? now : due;
    pace_sent(pace, interval, now);
}

void pace_sent(struct pace *pace, double interval, double now)
{
    pace->slot = fmax(pace->slot, now - catch_up(spacing(pace, interval)));
}

void pace_answered(struct pace *pace, double interval, double sent_at, double now)
{
    double gap = spacing(pace, interval);

    if (pace->quickest == 0 || now - sent_at < pace->quickest)
        pace->quickest = now - sent_at;

    double late = now - pace->quickest - catch_up(gap) - pace->slot;
    double yield = fmax(fmin(late, gap - pace->yielded), 0);

    if (gap >= FINE_SPACING) {
        pace->slot += yield;
        pace->yielded = fmax(pace->yielded + yield - gap * YIELD, 0);
    }
}

static void forget_limit(struct pace *pace)
{
    *pace = (struct pace){.slot = pace->slot, .cut_at = pace->cut_at};
}

/* Speeds up once the old limit is passed, since it seems to have been lifted. */
static double growth(const struct pace *pace)
{
    double past = fmax(pace->accepted / RETURN_REQUESTS - 1, 0);

    if (pace->searching)
        return SEARCH_GROWTH;
    return fmin(exp((pace->cut_size + 2 * past * past) / RETURN_REQUESTS), SEARCH_GROWTH);
}

/* A server that counts by the minute refuses everything until the minute is over, and each of those
 * refusals has cut the rate. What it took over that whole time is the better guide. */
static void resume(struct pace *pace, double sent_at)
{
    double kept_up = pace->last_accepted > 1 ? pace->last_accepted / (sent_at - pace->first_at) : 0;

    if (pace->searching && pace->rate < 0.9 * kept_up) {
        pace->rate = pace->learnt = 0.9 * fmin(kept_up, FASTEST_RATE);
        pace->cut_size = 0.1;
        pace->searching = pace->last_accepted < 8; /* too few to go by */
    }
    pace->first_at = sent_at;
}

void pace_accepted(struct pace *pace, double sent_at, bool held)
{
    if (pace->rate == 0 || sent_at < pace->cut_at)
        return;
    if (pace->accepted == 0)
        resume(pace, sent_at);
    pace->accepted += pace->accepted < INT32_MAX;
    if (held)
        pace->rate *= growth(pace);
    if (pace->rate > 2 * pace->learnt)
        pace->learnt = 0;
    if (pace->rate > FASTEST_RATE)
        forget_limit(pace);
}

static double rate_after_cut(const struct pace *pace, double sent_at)
{
    double count = pace->accepted;

    /* A server that allows bursts lets a search overshoot, but not its average. */
    if (pace->searching && count >= 5 && sent_at > pace->first_at)
        return fmin(fmax(1.25 * count / (sent_at - pace->first_at), pace->rate / 3),
                    0.88 * pace->rate);
    /* The sooner a refusal follows the last, the further off the rate is. */
    return pace->rate * (0.5 + 0.44 * count / (count + 20));
}

/* A refusal well under a rate that the host has kept up is not about the rate, or the limit has
 * changed. Cutting further for each would bring the collection to a crawl. */
static bool contradicts(const struct pace *pace)
{
    return pace->accepted > 0 && pace->rate < 0.7 * pace->proven;
}

void pace_refused(struct pace *pace, double sent_at, double now)
{
    if (sent_at < pace->cut_at)
        return; /* it left before the last cut */
    if (contradicts(pace))
        forget_limit(pace);
    if (pace->accepted > 0 && pace->cycle_at > 0 && now > pace->cycle_at)
        pace->proven = fmax(pace->proven, (pace->accepted - 1) / (now - pace->cycle_at));
    if (pace->accepted > 0 || pace->cycle_at == 0) {
        pace->cycle_at = now;
        pace->last_accepted = pace->accepted;
    }

    if (pace->rate == 0) {
        pace->rate = FIRST_RATE;
        pace->searching = true;
    } else {
        double rate = fmax(rate_after_cut(pace, sent_at), SLOWEST_RATE);

        pace->cut_size = pace->searching ? 0.15 : fmax(log(pace->rate / rate), 0.05);
        pace->rate = pace->learnt = rate;
        /* While nothing gets through, nothing is known about where the limit lies. */
        pace->searching = pace->accepted == 0;
    }
    pace->cut_at = now;
    pace->accepted = 0;
}

void pace_restore(struct pace *pace, double learnt)
{
    if (learnt > 0 && learnt <= FASTEST_RATE) {
        pace->rate = pace->learnt = fmax(learnt, SLOWEST_RATE);
        pace->searching = true;
    }
}
