/* What a cell looks like, by which a header, a note and a row of totals are told from data. */
#pragma once

#include "base/value.h"

enum cell_look {
    LOOK_EMPTY, /* or a marker such as NA */
    LOOK_YEAR,
    LOOK_NUMBER,
    LOOK_DATE,
    LOOK_WORDS,
};

enum cell_look csv_cell_look(const struct value *cell);

/* Such as "# Made today" or "Source: our survey". */
bool csv_cell_is_note(const struct value *cell);

/* Such as "Total" or "Grand total:". */
bool csv_cell_announces_totals(const struct value *cell);
