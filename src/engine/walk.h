/* One chain of pages: which to ask for, and what to do with each reply, in page order. */
#pragma once

#include "engine/page_request.h"
#include "engine/paging.h"
#include "engine/watermark.h"

struct walk {
    struct context *context;
    struct walk *next;        /* in the driver's list */
    struct walk_state state;  /* as of the last page that went to the store */
    char *cursor, *next_mark; /* what state's point to */
    struct pager pager;
    struct page_request
        *pages_asked; /* the page that it needs next, then any that were asked for ahead */
    int page_count;

    const struct value *mark;
    struct bindings bindings;
    struct watermark since;

    bool resumed; /* its cursor is from an earlier run, and the server has not yet accepted it */
    bool looped;  /* it failed in a way that its cursor would only lead back to */
    int restarts;
    int64_t next_stale_check; /* in pages */
    struct arena arena;
};

/* Copies saved. NULL on failure. */
MUST_USE struct walk *walk_new(struct context *context, const struct walk_state *saved,
                               struct error *err);
void walk_free(struct walk *walk);
DEFINE_AUTO(struct walk, walk_free)

/* Whether the page that it needs next has been asked for. */
bool walk_is_waiting(const struct walk *walk);

/* Asks for that page. */
MUST_USE bool walk_ask(struct walk *walk, struct error *err);

/* Asks for a further page if the server's counts say that there is one, and sets *asked. */
MUST_USE bool walk_ask_ahead(struct walk *walk, bool *asked, struct error *err);

/* Whether the page that it needs next has landed. */
bool walk_is_ready(const struct walk *walk);

/* Deals with that page. Afterwards, state.state says whether the walk is still open. */
MUST_USE bool walk_advance(struct walk *walk, struct error *err);
