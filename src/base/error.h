/* A failure: its status decides the exit code, and its message is for people. */
#pragma once

#include "base/common.h"

#include <pawl/base.h>

struct error {
    enum pawl_status status;
    char message[2048];
};

void error_format(struct error *err, enum pawl_status status, const char *format, ...)
    PRINTF_LIKE(3);
void error_prepend(struct error *err, const char *format, ...) PRINTF_LIKE(2);

/* Not a literal false, which the compiler calls unused when a caller has no use for it. */
static inline bool error_false(void)
{
    return false;
}

/* Fills err and gives false, so that failing takes one statement. The arguments may point into
 * err. These are macros so that analysers see the result. */
#define error_set(err, status, ...) (error_format(err, status, __VA_ARGS__), error_false())

/* Puts "CONTEXT: " before err's message, and gives false. */
#define error_wrap(err, ...) (error_prepend(err, __VA_ARGS__), error_false())
