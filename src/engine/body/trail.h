/* A running hash of a body, by which a later reply is known to hold the same bytes. It does not
 * depend on the pieces that they came in. */
#pragma once

#include "base/text.h"

enum { TRAIL_BLOCK = 16 * 1024 };

/* A place between two blocks, and the hash of all before it. */
struct trail_mark {
    int64_t offset;
    uint64_t hash;
};

/* All zero is at the start of a body. */
struct trail {
    int64_t offset;
    struct trail_mark last, before_last;
    char block[TRAIL_BLOCK]; /* the bytes since last */
};

void trail_start_at(struct trail *trail, struct trail_mark mark);
void trail_add(struct trail *trail, struct text bytes);

/* Of all bytes so far. */
uint64_t trail_hash(const struct trail *trail);
