/* cut_find for XML. Private to this layer. */
#pragma once

#include "decode/cut.h"

bool xml_cut(const struct decoding *decoding, struct text text, bool follows, struct cut *cut);
