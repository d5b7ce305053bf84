/* What pawl.h and retry.h share: outcomes and cancellation. */
#ifndef PAWL_BASE_H
#define PAWL_BASE_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PAWL_API __attribute__((visibility("default")))

/* The values are those of sysexits.h, so a program can return one from main. */
enum pawl_status {
    PAWL_OK = 0,
    PAWL_USAGE = 64,       /* the caller asked for something that cannot be done */
    PAWL_BAD_DATA = 65,    /* bad or incomplete data */
    PAWL_UNAVAILABLE = 69, /* retries spent, or breaker open */
    PAWL_NO_MEMORY = 71,   /* the system is out of memory, threads or descriptors */
    PAWL_STORAGE = 74,     /* disk or database */
    PAWL_PAUSED = 75,      /* progress kept: cancelled, budget, server's wait, or locked */
    PAWL_REFUSED = 76,     /* other 4xx, bad certificate, a "fail" rule */
    PAWL_DENIED = 77,      /* 401 or 403 */
    PAWL_BAD_CONFIG = 78,  /* job file, cursor file or missing secret */
};

/* A request to stop, which ends waits at once. It stays requested until it is freed. */
struct pawl_cancel;

/* NULL if the process is out of descriptors. */
PAWL_API struct pawl_cancel *pawl_cancel_new(void);
PAWL_API void pawl_cancel_free(struct pawl_cancel *cancel);

/* Safe to call from any thread and from a signal handler. */
PAWL_API void pawl_cancel_request(struct pawl_cancel *cancel);

/* False for NULL. */
PAWL_API bool pawl_cancel_requested(const struct pawl_cancel *cancel);

/* When a small allocation fails, the library calls handler, which should end the process, and
 * aborts if there is none or it returns. Stored data is as safe as after any other crash. Set it
 * before anything else runs: it also gives libcurl, libxml2 and cJSON, for the whole process,
 * allocators that do the same, since their own failures can pass for bad data. */
PAWL_API void pawl_on_out_of_memory(void (*handler)(void));

#ifdef __cplusplus
}
#endif

#endif
