/* Takes a document's bytes in pieces, and gives it back in parts: see decode/cut.h. */
#pragma once

#include "decode/charset.h"
#include "decode/cut.h"

/* Small enough for a part's values to stay in the processor's cache. */
enum { PART_BYTES = 96 * 1024 };

/* Set the first three members, and the rest to zero. To go on from a cut in another process, also
 * restore charset, text and place as they were just after it. */
struct splitter {
    const struct decoding *decoding;
    size_t part_bytes; /* what a part should about hold */
    size_t limit;      /* what one may hold */

    struct charset charset;  /* its name is empty until the first piece */
    struct buffer text;      /* the start of the next part */
    struct part_place place; /* of that part */
    size_t enough;           /* a length of text at which to look for a cut again */
};

void splitter_done(struct splitter *splitter);

/* Takes about a part's worth off the front of bytes, or all if is_last. It takes none if it needs
 * more to go on. bytes has a NUL after it. Fails with PAWL_BAD_DATA or PAWL_NO_MEMORY, or as
 * charset_choose does. */
MUST_USE bool splitter_take(struct splitter *splitter, struct response *response,
                            struct text *bytes, bool is_last, struct error *err);

/* Replaces part with the next part, if one is ready. The caller adds the number of its records to
 * place.records_before. */
bool splitter_cut(struct splitter *splitter, struct buffer *part, struct part_place *place);

/* Replaces part with the last one, and makes ready for another document. */
void splitter_finish(struct splitter *splitter, struct buffer *part, struct part_place *place);
