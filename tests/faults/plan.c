/* Which operation fails, and the trace of what happened. */
#include "shim.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

static enum fault_kind kind;
static long fails_at;
static bool lasting;
static atomic_long operations;
static int trace = -1;

__attribute__((constructor)) static void read_plan(void)
{
    static const char *const names[] = {"", "crash", "error", "full", "memory"};
    const char *name = getenv("FAULT_KIND");
    const char *at = getenv("FAULT_AT");
    const char *path = getenv("FAULT_TRACE");

    if (path)
        trace = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    fails_at = at ? strtol(at, NULL, 10) : LONG_MAX;
    lasting = getenv("FAULT_LASTING");
    for (enum fault_kind each = FAULT_CRASH; name && each <= FAULT_MEMORY; each++) {
        if (strcmp(name, names[each]) == 0)
            kind = each;
    }
}

__attribute__((destructor)) static void end_plan(void)
{
    kind = FAULT_NONE;
    plan_trace(NULL, 0, "counted %ld", atomic_load(&operations));
}

enum fault_kind plan_kind(void)
{
    return kind;
}

bool plan_strikes(const char *operation)
{
    long number = ++operations;

    if (number == fails_at)
        plan_trace(NULL, 0, "fault %s", operation);
    return lasting ? number >= fails_at : number == fails_at;
}

void plan_trace(const void *data, size_t size, const char *format, ...)
{
    char line[1024];
    int saved = errno;
    va_list args;

    va_start(args, format);
    int length = vsnprintf(line, sizeof(line), format, args);
    va_end(args);

    const struct iovec parts[] = {{line, (size_t)length}, {"\n", 1}, {(void *)data, size}};

    if (trace >= 0 && ((size_t)length >= sizeof(line) || writev(trace, parts, 3) < 0))
        abort();
    errno = saved;
}
