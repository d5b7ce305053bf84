/* A short list of names. */
#pragma once

#include "base/arena.h"
#include "base/text.h"

struct names {
    const char *const *names;
    size_t count;
};

/* Adds a copy of name, unless it is there. Each call copies the list. */
void names_add(struct names *names, struct text name, struct arena *arena);
