/* cut_find for JSON and JSON Lines. Private to this layer. */
#pragma once

#include "decode/cut.h"

bool json_cut(const struct decoding *decoding, struct text text, bool follows, struct cut *cut);
bool jsonl_cut(const struct decoding *decoding, struct text text, bool follows, struct cut *cut);
