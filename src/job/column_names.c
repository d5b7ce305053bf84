#include "job/column_names.h"

#include "base/text.h"

bool column_name_is_reserved(const char *name)
{
    /* A column called _rowid_ would hide SQLite's row number, which the store relies on. */
    static const char *const reserved[] = {
        "_first_seen_at", "_fetched_at", "_round",    "_hash",     "_raw",
        "_item",          "_valid_from", "_valid_to", "_to_round", "_rowid_",
    };

    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        if (text_is_word(text_of(name), reserved[i]))
            return true;
    }
    return false;
}
