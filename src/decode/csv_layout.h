/* Finds a CSV file's separator, and its header below any title. */
#pragma once

#include "base/text.h"

struct csv_layout {
    char delimiter;
    struct text table; /* from the header, or the first row, to the end */
    size_t line;       /* where that starts */
};

/* text ends in a NUL and holds no other. delimiter is 0 unless the job sets it. Without
 * has_header, no row is passed over. */
struct csv_layout csv_find_layout(struct text text, char delimiter, bool has_header);
