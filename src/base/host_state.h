/* What the network layer learns and the store keeps. */
#pragma once

/* What a later run must know about a host. Times are clock_wall's; 0 for none. */
struct host_state {
    const char *origin;
    double saved_at;   /* if the clock is found before this, the times below shift with it */
    double wait_until; /* the server's word */
    int failures;      /* fetches in a row */
    double open_until; /* the breaker */
    double pace;       /* requests a second that 429s have taught; 0 if none have */
};
