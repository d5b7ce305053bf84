/* Allocation that does not fail: see pawl_on_out_of_memory. Release with free(). */
#pragma once

#include "base/common.h"

#include <stdlib.h>

DEFINE_AUTO(char, free)

_Noreturn void memory_exhausted(void);

/* Returns pointer, which a library has just allocated, unless it is NULL. */
void *memory_check(void *pointer) __attribute__((returns_nonnull));

void *memory_zeroed(size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *pointer, size_t count, size_t size) __attribute__((returns_nonnull));

/* NULL for NULL. */
char *memory_strdup(const char *string);
char *memory_printf(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
