/* What a column may be called, and how many a table may have. The loader refuses a job whose own
 * columns break these rules, so the store never renames or drops one of those. */
#pragma once

#include <stdbool.h>

enum {
    COLUMN_NAME_MAX = 1024, /* bytes */
    COLUMNS_MAX = 1000,     /* in one table, apart from pawl's own */
};

/* Whether pawl needs the name, in any letter case, for a table, its staging or its history. */
bool column_name_is_reserved(const char *name);

/* False for the control characters below the space. */
static inline bool column_name_may_hold(char byte)
{
    return (unsigned char)byte >= ' ';
}
