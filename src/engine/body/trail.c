#include "engine/body/trail.h"

void trail_start_at(struct trail *trail, struct trail_mark mark)
{
    trail->offset = mark.offset;
    trail->last = trail->before_last = mark;
}

void trail_add(struct trail *trail, struct text bytes)
{
    while (bytes.length > 0) {
        size_t held = (size_t)(trail->offset - trail->last.offset);
        size_t count = MIN(bytes.length, TRAIL_BLOCK - held);
        struct text block = {count == TRAIL_BLOCK ? bytes.data : trail->block, TRAIL_BLOCK};

        if (count < TRAIL_BLOCK)
            memcpy(trail->block + held, bytes.data, count);
        bytes = text_after(bytes, count);
        trail->offset += (int64_t)count;
        if (held + count == TRAIL_BLOCK) {
            trail->before_last = trail->last;
            trail->last = (struct trail_mark){trail->offset, text_hash(block, trail->last.hash)};
        }
    }
}

uint64_t trail_hash(const struct trail *trail)
{
    return text_hash((struct text){trail->block, (size_t)(trail->offset - trail->last.offset)},
                     trail->last.hash);
}
