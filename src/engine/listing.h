/* Begins a round: lists its walks, each with the mark that it starts from. */
#pragma once

#include "engine/context.h"

/* What a person's entry in the cursor file asks of the round. All zero is nothing. */
struct cursor_edit {
    bool edited;
    bool has_since;
    const struct value *since; /* in place of every saved mark; NULL for none */
    const char *cursor;        /* sealed JSON */
};

MUST_USE bool listing_begin_round(struct context *context, struct cursor_edit steering,
                                  struct error *err);
