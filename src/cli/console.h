/* Everything that goes to stderr: log lines, in the form that suits where they land, and the
 * progress beneath them on a terminal. */
#pragma once

#include "base/buffer.h"

#include <pawl/pawl.h>

/* Until this is called, lines are plain and none is dropped. */
void console_setup(enum pawl_level most_detailed, bool json);

/* table may be NULL. Control characters are escaped. */
void console_say(enum pawl_level level, const char *table, const char *format, ...) PRINTF_LIKE(3);

/* Shows an event as a log line or as progress. */
void console_show(const struct pawl_event *event);

/* Adds a count with its thousands apart, then noun, in the plural unless the count is 1. */
void console_add_count(struct buffer *out, int64_t count, const char *noun);

/* Adds ", COUNT words" unless the count is 0. */
void console_add_if_any(struct buffer *out, int64_t count, const char *words);
