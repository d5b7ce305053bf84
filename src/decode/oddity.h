/* What a decoder read its way past, though the user should hear of it. */
#pragma once

#include "base/common.h"

struct document;

enum oddity {
    ODDITY_NUL,
    ODDITY_HEADER_IS_DATA,
    ODDITY_DOUBTFUL_HEADER,
    ODDITY_DOUBTFUL_ROW,
    ODDITY_ROW_LEFT_OUT,
    ODDITY_STRAY_QUOTE,
    ODDITY_HTML_ENTITY,
    ODDITY_BARE_AMPERSAND,
    ODDITY_CONTROL_CHARACTER,
    ODDITY_AFTER_ROOT,
    ODDITY_OLD_READING,
    ODDITY_REPLACED_BYTES,
    ODDITY_COUNT,
};

/* Keeps the first warning of each kind. It must quote nothing of the body. */
void oddity_note(struct document *document, enum oddity kind, const char *format, ...)
    PRINTF_LIKE(3);

/* The next warning whose kind is not in the set said, to which that kind is then added; NULL if
 * there is none. said starts as 0, and may serve many documents. Lives as long as the document. */
const char *oddity_next(const struct document *document, unsigned *said);
