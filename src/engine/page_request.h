/* One page on its way: the request for it, and what the job's rules make of the reply. */
#pragma once

#include "decode/document.h"
#include "engine/context.h"

struct flight {
    struct context *context;
    struct walk *walk;
    struct flight *next; /* in its walk's order */
    int64_t position;    /* for page and offset walks */
    struct bindings bindings;
    struct fetch *fetch;
    bool landed;

    /* Of the latest reply. */
    struct document *document;
    const struct rule *rule; /* the one that held, if any */
    struct arena arena;
};

/* Where a page is. */
struct place {
    int64_t position;
    const char *cursor; /* a link or cursor from the server, as sealed JSON; NULL for the first */
    bool single_use;
    const struct value *validators;
};

/* Sends the request, with the walk's bindings, which it borrows. NULL on failure. */
MUST_USE struct flight *flight_start(struct context *context, struct walk *walk,
                                     const struct bindings *bindings, struct place place,
                                     struct error *err);
void flight_free(struct flight *flight);
DEFINE_AUTO(struct flight, flight_free)

static inline bool flight_ruled(const struct flight *flight, enum action action)
{
    return flight->rule && flight->rule->then == action;
}

/* For a delivered reply: fails unless its body is sound and is data, not an error. */
MUST_USE bool flight_check_reply(struct flight *flight, struct error *err);

/* The start of the reply's body, fit for a message. */
const char *flight_excerpt(struct flight *flight);
