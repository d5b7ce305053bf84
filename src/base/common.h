/* The few macros that every layer uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h> /* MIN, MAX */

#define MUST_USE __attribute__((warn_unused_result))
#define AUTO(fn) __attribute__((cleanup(fn)))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Defines destroy_at(type **), so that AUTO(destroy_at) can own a pointer. */
#define DEFINE_AUTO(type, destroy) \
    static inline void destroy##_at(__typeof__(type) **pointer) \
    { \
        if (*pointer) \
            destroy(*pointer); \
    }

/* Moves a pointer out of an AUTO variable. */
#define TAKE(pointer) \
    ({ \
        __typeof__(pointer) taken_ = (pointer); \
        (pointer) = NULL; \
        taken_; \
    })
