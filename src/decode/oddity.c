#include "decode/oddity.h"

#include "base/buffer.h"
#include "decode/format.h"

void oddity_note(struct document *document, enum oddity kind, const char *format, ...)
{
    AUTO(buffer_done) struct buffer warning = {0};
    va_list args;

    if (document->oddities[kind])
        return;
    va_start(args, format);
    buffer_vprintf(&warning, format, args);
    va_end(args);
    document->oddities[kind] = arena_copy(&document->arena, buffer_text(&warning)).data;
}

const char *oddity_next(const struct document *document, unsigned *said)
{
    for (unsigned kind = 0; kind < ODDITY_COUNT; kind++) {
        if (document->oddities[kind] && !(*said & 1U << kind)) {
            *said |= 1U << kind;
            return document->oddities[kind];
        }
    }
    return NULL;
}
