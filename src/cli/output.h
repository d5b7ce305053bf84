/* Keeps a reader of stdout or stderr that has stopped reading from holding up a stop. A write
 * waits for its reader as usual, but once the command should end it fails with ETIMEDOUT instead,
 * and its text is lost. */
#pragma once

#include "base/error.h"

/* Replaces stdout and stderr, unless they are files, by streams that give up when cancel is
 * requested. Call it once, before anything is printed. Fails with PAWL_NO_MEMORY. */
MUST_USE bool output_guard(const struct pawl_cancel *cancel, struct error *err);

/* They also give up this many seconds from now. For a command that repeats, and so has no end of
 * its own, the seconds count from the start of each write. */
void output_limit_wait(double seconds, bool repeats);
