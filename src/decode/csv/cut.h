/* cut_find for CSV. Private to this layer. */
#pragma once

#include "decode/cut.h"

/* Totals and notes are looked for in so many of a file's last bytes. No cut falls among them. */
enum { CSV_FOOT_BYTES = 2048 };

bool csv_cut(const struct decoding *decoding, struct text text, bool follows, struct cut *cut);
