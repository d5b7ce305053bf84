/* Memory that is released all at once. All zero is an empty arena. */
#pragma once

#include "base/text.h"

struct arena {
    struct arena_block *blocks;
    char *next, *end;
    struct arena_guest *guests;
};

void arena_done(struct arena *arena);

/* Releases everything, but keeps one block for the next use. */
void arena_clear(struct arena *arena);

/* Has release called with resource when the arena is next cleared or done, the latest first. */
void arena_adopt(struct arena *arena, void *resource, void (*release)(void *resource));

/* Private to arena_bytes. */
void arena_grow(struct arena *arena, size_t needed);

/* Uninitialised, and aligned for pointers and doubles. */
__attribute__((returns_nonnull)) static inline void *arena_bytes(struct arena *arena, size_t size)
{
    size = roundup(size, sizeof(double));
    if (!arena->next || size > (size_t)(arena->end - arena->next))
        arena_grow(arena, size);
    arena->next += size;
    return arena->next - size;
}

void *arena_zeroed(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, type, count) ((type *)arena_zeroed(arena, count, sizeof(type)))

/* The copy ends in a NUL. */
static inline struct text arena_copy(struct arena *arena, struct text text)
{
    char *copy = arena_bytes(arena, text.length + 1);

    if (text.length > 0)
        memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return (struct text){copy, text.length};
}

char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
