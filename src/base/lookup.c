#include "base/lookup.h"

/* A trie over the name's hash, two bits a level: it needs no resizing, which suits an arena. */
struct lookup {
    struct lookup *branches[4];
    struct text name;
    void *pointer;
};

void **lookup_slot(struct lookup **lookup, struct text name, struct arena *arena)
{
    for (uint64_t hash = text_hash(name, 0); *lookup; hash >>= 2) {
        if (text_equal((*lookup)->name, name))
            return &(*lookup)->pointer;
        lookup = &(*lookup)->branches[hash & 3];
    }
    *lookup = ARENA_NEW(arena, struct lookup, 1);
    (*lookup)->name = arena_copy(arena, name);
    return &(*lookup)->pointer;
}
