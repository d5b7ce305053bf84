/* The Link header of RFC 8288. */
#pragma once

#include "base/text.h"

/* Finds the target of the first link whose relation types include relation. Borrows from header. */
MUST_USE bool link_header_find(struct text header, const char *relation, struct text *target);

MUST_USE static inline bool link_header_next(struct text header, struct text *target)
{
    return link_header_find(header, "next", target);
}
