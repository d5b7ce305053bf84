/* Lines for people. The writer, which the engine provides, names the table at work, conceals
 * secrets and makes the line printable. Only the thread that runs the job logs. */
#pragma once

#include "base/common.h"

#include <pawl/pawl.h>

struct log {
    enum pawl_level level; /* lines more detailed than this are dropped */
    void (*write)(void *context, enum pawl_level level, const char *message);
    void *context;
};

/* Does nothing if log or its write is NULL. */
void log_say(const struct log *log, enum pawl_level level, const char *format, ...) PRINTF_LIKE(3);
