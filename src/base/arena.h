/* Memory that is released all at once. All zero is an empty arena. */
#pragma once

#include "base/text.h"

struct arena {
    struct arena_block *blocks;
    char *next, *end;
};

void arena_done(struct arena *arena);

/* Releases everything, but keeps one block for the next use. */
void arena_clear(struct arena *arena);

/* Uninitialised, and aligned for pointers and doubles. */
void *arena_bytes(struct arena *arena, size_t size) __attribute__((returns_nonnull));

void *arena_zeroed(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, type, count) ((type *)arena_zeroed(arena, count, sizeof(type)))

/* The copy ends in a NUL. */
struct text arena_copy(struct arena *arena, struct text text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
