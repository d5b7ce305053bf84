/* How fast to send to one host: an even spacing that the job sets, or that refusals teach. These
 * are pure functions of the times passed in. All zero is a host that nothing was sent to. */
#pragma once

#include "base/common.h"

struct pace {
    double slot;   /* when the last request was due */
    double rate;   /* requests a second that refusals allow for now; 0 for no limit */
    double learnt; /* the rate that is worth keeping for the next run; 0 for none */

    double quickest; /* the shortest time to a reply; 0 before the first */
    double yielded;  /* delay recently added for late replies, which is bounded */

    bool searching;  /* rate is rising quickly, to find the limit */
    double cut_at;   /* when rate was last cut */
    double cut_size; /* the logarithm of the factor that it was cut by */
    int accepted;    /* requests since then */
    double first_at; /* when the first of those was sent */

    double cycle_at;   /* the first refusal since a request was accepted */
    int last_accepted; /* how many were accepted before that */
    double proven; /* the best rate that the host has kept up from one such refusal to the next */
};

/* The earliest time for the next request, where interval is the job's own spacing, or 0. */
double pace_next(const struct pace *pace, double interval);

/* Notes that a request is starting, no earlier than pace_next. */
void pace_take(struct pace *pace, double interval, double now);

/* Notes that a request has really left, which a handshake may have delayed. */
void pace_sent(struct pace *pace, double interval, double now);

/* Notes a reply. If it is late, the host may have been late to read the request, and would find the
 * next one too close behind. */
void pace_answered(struct pace *pace, double interval, double sent_at, double now);

/* The host took a request. held tells whether pace_next had made that request wait. */
void pace_accepted(struct pace *pace, double sent_at, bool held);

/* The host refused a request as one too many, and did not say for how long. */
void pace_refused(struct pace *pace, double sent_at, double now);

/* Starts from what an earlier run learnt. */
void pace_restore(struct pace *pace, double learnt);
