/* Begins a round: decides how much it reads, and queues its walks. */
#pragma once

#include "engine/table_run.h"

/* What a person's entry in the cursor file asks of the round. The strings are sealed JSON. */
struct cursor_edit {
    bool has_since;
    const char *since; /* in place of every saved bookmark; NULL for none */
    const char *cursor;
};

/* In place of any unfinished one. edit is NULL if there is none. */
MUST_USE bool listing_begin_round(struct table_run *run, const struct cursor_edit *edit,
                                  struct error *err);
