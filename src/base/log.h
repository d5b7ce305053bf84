/* Lines for people. The sink, which the engine provides, names the table at work, conceals
 * secrets and makes the line printable. Only the thread that runs the job logs. */
#pragma once

#include "base/common.h"

#include <pawl/pawl.h>

struct log {
    enum pawl_level level; /* lines more detailed than this are dropped */
    void (*sink)(void *context, enum pawl_level level, const char *message);
    void *context;
};

/* Does nothing if log or its sink is NULL. */
void log_say(const struct log *log, enum pawl_level level, const char *format, ...) PRINTF_LIKE(3);
