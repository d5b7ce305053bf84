/* The Chromium process. It has a profile of its own, none of pawl's environment or descriptors, and
 * no network: all that it loads comes through the DevTools channel. */
#pragma once

#include "base/error.h"

struct chromium;

/* program is a name or a path; NULL tries the usual names. The process dies with the calling
 * thread, however that ends. NULL on failure: PAWL_BAD_CONFIG if there is no such program. */
MUST_USE struct chromium *chromium_start(const char *program, struct error *err);

/* Kills it, and removes its profile. */
void chromium_free(struct chromium *chromium);
DEFINE_AUTO(struct chromium, chromium_free)

/* A socket that carries DevTools messages both ways. */
int chromium_channel(const struct chromium *chromium);

/* For when the channel has closed: fills err with the end of what it printed. */
void chromium_explain_exit(const struct chromium *chromium, struct error *err);
