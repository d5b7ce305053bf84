/* Allocation that does not fail: see pawl_on_out_of_memory. Release with free(). */
#pragma once

#include "base/common.h"

#include <stdlib.h>

DEFINE_AUTO(char, free)

/* Calls the handler, if one is set, and aborts. */
_Noreturn void memory_exhausted(void);
void memory_set_handler(void (*handler)(void));

/* malloc, calloc and realloc that never fail, for libraries that take their own. */
extern const struct allocator {
    void *(*allocate)(size_t size);
    void *(*allocate_zeroed)(size_t count, size_t size);
    void *(*reallocate)(void *pointer, size_t size);
} MEMORY_ALLOCATOR;

/* Returns pointer, which a library has just allocated, unless it is NULL. */
void *memory_check(void *pointer) __attribute__((returns_nonnull));

void *memory_zeroed(size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *pointer, size_t count, size_t size) __attribute__((returns_nonnull));

/* NULL for NULL. */
char *memory_strdup(const char *string);
char *memory_printf(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
