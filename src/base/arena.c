#include "base/arena.h"

#include "base/buffer.h"
#include "base/memory.h"

enum { FIRST_BLOCK = 1024, LARGEST_BLOCK = 64 * 1024 };

struct arena_block {
    struct arena_block *older;
    size_t size;
    char bytes[];
};

struct arena_guest {
    void *resource;
    void (*release)(void *resource);
    struct arena_guest *older;
};

void arena_adopt(struct arena *arena, void *resource, void (*release)(void *resource))
{
    struct arena_guest *guest = arena_bytes(arena, sizeof(*guest));

    *guest = (struct arena_guest){resource, release, arena->guests};
    arena->guests = guest;
}

static void release_guests(struct arena *arena)
{
    for (; arena->guests; arena->guests = arena->guests->older)
        arena->guests->release(arena->guests->resource);
}

static void free_blocks(struct arena_block *block)
{
    while (block) {
        struct arena_block *older = block->older;

        free(block);
        block = older;
    }
}

void arena_done(struct arena *arena)
{
    release_guests(arena);
    free_blocks(arena->blocks);
    *arena = (struct arena){0};
}

void arena_clear(struct arena *arena)
{
    if (!arena->blocks || arena->blocks->size > LARGEST_BLOCK) {
        arena_done(arena);
        return;
    }
    release_guests(arena);
    free_blocks(TAKE(arena->blocks->older));
    arena->next = arena->blocks->bytes;
}

void arena_grow(struct arena *arena, size_t needed)
{
    size_t usual = arena->blocks ? MIN(arena->blocks->size * 4, LARGEST_BLOCK) : FIRST_BLOCK;
    size_t size = MAX(needed, usual);
    struct arena_block *block = memory_check(malloc(sizeof(*block) + size));

    block->older = arena->blocks;
    block->size = size;
    *arena = (struct arena){block, block->bytes, block->bytes + size, arena->guests};
}

void *arena_zeroed(struct arena *arena, size_t count, size_t size)
{
    if (size > 0 && count > SIZE_MAX / 2 / size)
        memory_exhausted();
    return memset(arena_bytes(arena, count * size), 0, count * size);
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    AUTO(buffer_done) struct buffer string = {0};
    va_list args;

    va_start(args, format);
    buffer_vprintf(&string, format, args);
    va_end(args);
    return (char *)arena_copy(arena, buffer_text(&string)).data;
}
