/* Mends the faults that feeds often have and that lose nothing: HTML's entities, a bare &, control
 * characters, and text after the root element. It never adds a tag, so a cut document stays cut. */
#pragma once

#include "base/buffer.h"
#include "decode/format.h"

/* Adds text, mended, to out, with its lines as they were, and warns of each kind of fault. False if
 * it has none of these. */
bool xml_repair(struct document *document, struct text text, struct buffer *out);
