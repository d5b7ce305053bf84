#include "base/names.h"

void names_add(struct names *names, struct text name, struct arena *arena)
{
    for (size_t i = 0; i < names->count; i++) {
        if (text_is(name, names->names[i]))
            return;
    }

    const char **longer = ARENA_NEW(arena, const char *, names->count + 1);

    for (size_t i = 0; i < names->count; i++)
        longer[i] = names->names[i];
    longer[names->count] = arena_copy(arena, name).data;
    *names = (struct names){longer, names->count + 1};
}
