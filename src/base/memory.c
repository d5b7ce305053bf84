#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void (*out_of_memory_handler)(void);

static void *allocate(size_t size)
{
    return memory_check(malloc(MAX(size, 1)));
}

static void *allocate_zeroed(size_t count, size_t size)
{
    return memory_check(calloc(MAX(count, 1), MAX(size, 1)));
}

static void *reallocate(void *pointer, size_t size)
{
    return memory_resize(pointer, size, 1);
}

const struct allocator MEMORY_ALLOCATOR = {allocate, allocate_zeroed, reallocate};

void memory_set_handler(void (*handler)(void))
{
    out_of_memory_handler = handler;
}

_Noreturn void memory_exhausted(void)
{
    if (out_of_memory_handler)
        out_of_memory_handler();
    abort();
}

void *memory_check(void *pointer)
{
    if (!pointer)
        memory_exhausted();
    return pointer;
}

void *memory_zeroed(size_t size)
{
    return memory_check(calloc(1, MAX(size, 1)));
}

void *memory_resize(void *pointer, size_t count, size_t size)
{
    return memory_check(reallocarray(pointer, MAX(count, 1), size));
}

char *memory_strdup(const char *string)
{
    return string ? memory_check(strdup(string)) : NULL;
}

char *memory_printf(const char *format, ...)
{
    char *string = NULL;
    va_list args;

    va_start(args, format);
    int length = vasprintf(&string, format, args);
    va_end(args);
    return memory_check(length < 0 ? NULL : string);
}
