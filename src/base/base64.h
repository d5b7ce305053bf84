#pragma once

#include "base/arena.h"

#include <resolv.h>

static inline const char *base64(struct arena *arena, struct text bytes)
{
    size_t size = bytes.length / 3 * 4 + 8;
    char *encoded = arena_zeroed(arena, size, 1);

    b64_ntop((const unsigned char *)bytes.data, bytes.length, encoded, size);
    return encoded;
}
