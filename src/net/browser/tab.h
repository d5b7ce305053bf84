/* One page in the browser, from opening its window to reading its HTML. Private to browser.c. */
#pragma once

#include "net/browser/relay.h"

/* The caller sets relay (but for its session), encoding, and exchange, which holds the page as the
 * server sent it. The tab ends the exchange. */
struct tab {
    struct relay relay;
    const char *encoding;
    struct exchange *exchange;

    enum {
        TAB_CLOSED,
        TAB_MAKING_CONTEXT,
        TAB_MAKING_TARGET,
        TAB_ATTACHING,
        TAB_NAVIGATING,
        TAB_LOADING,
        TAB_WAITING, /* for wait_for, or for the page to fall quiet */
    } stage;
    int64_t awaited; /* the command whose reply comes next; 0 between polls */
    const char *context, *target;
    bool page_given;
    double poll_at, busy_at;
    int64_t matches; /* of wait_for, at the last poll */
    struct arena arena;
};

void tab_open(struct tab *tab);
void tab_close(struct tab *tab);

/* Takes a message if it is this tab's. */
void tab_receive(struct tab *tab, const struct value *message, double now);

void tab_work(struct tab *tab, double now);
