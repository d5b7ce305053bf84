/* Stands between the program and the C library. A function that the program defines takes the
 * place of the C library's for SQLite, libcurl and the other libraries too, so their own handling
 * of a failure is part of what is tested. The environment steers it:
 *
 *   FAULT_FOLDER   calls on the files in this folder are counted, traced, and can fail
 *   FAULT_TRACE    gets a line for each change to them, for the fault, and for the final count
 *   FAULT_KIND     crash, error, full, or memory
 *   FAULT_AT       the number of the operation that fails, from 1
 *   FAULT_LASTING  if set, all later ones fail too
 *   FAULT_CALLERS  whose allocations count, each with a comma after it: "pawl,libcurl,"
 *   FAULT_CLOCK    a symbolic link whose target is a number of seconds to add to the wall clock */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

/* The function that one of ours has replaced. */
#define REAL(name) \
    ({ \
        static __typeof__(name) *real_; \
        if (!real_) \
            real_ = (__typeof__(name) *)dlsym(RTLD_NEXT, #name); \
        real_; \
    })

enum fault_kind { FAULT_NONE, FAULT_CRASH, FAULT_ERROR, FAULT_FULL, FAULT_MEMORY };

/* FAULT_NONE until the libraries have been loaded and the plan has been read. */
enum fault_kind plan_kind(void);

/* Counts an operation that the plan's kind of fault can hit, and says whether it is to fail. */
bool plan_strikes(const char *operation);

/* Adds a line to the trace, followed by size bytes of data. */
void plan_trace(const void *data, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
