/* The Link header of RFC 8288. */
#pragma once

#include "base/text.h"

/* Finds the target of the first link whose relation types include "next". Borrows from header. */
MUST_USE bool link_header_next(struct text header, struct text *target);
