/* Turns signals into requests that a run can honour. */
#pragma once

#include "base/error.h"

/* SIGTERM and SIGINT request the cancellation that this returns, which lasts as long as the
 * process. So does SIGHUP, unless it is to mean "reload". It also ends a wait for a reader of
 * stdout or stderr, so call this before printing anything. NULL on failure. */
MUST_USE struct pawl_cancel *signals_catch(bool hangup_reloads, struct error *err);

/* Whether SIGHUP has come since the last call. */
bool signals_take_reload(void);

/* Sleeps for that long, or until a signal comes. */
void signals_sleep(double seconds);
