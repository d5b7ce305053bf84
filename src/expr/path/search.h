/* One application of a query: what walk.c and filter.c share. */
#pragma once

#include "base/json.h"
#include "expr/path/tree.h"

struct search {
    const struct selector *selector;
    const struct value *root;
    int64_t work_left;
    bool failed;
    struct error *err;
    struct root_answer *root_answers; /* of the filters' paths that start at the root */
    struct arena arena;
};

/* Where the matches of a query go. take gives false to stop. */
struct taker {
    bool (*take)(struct taker *taker, const struct path_node *node);
    bool met_empty;
};

/* Sends what the segments find from node on. False if the taker stopped, or the search failed. */
bool search_walk(struct search *search, const struct segment *segments,
                 const struct path_node *node, struct taker *taker);

/* Counts work, in units of about one step from a value to the next. At the limit the search fails,
 * and this gives false from then on. */
bool search_spend(struct search *search, int64_t work);

/* search_spend for one pass over a container's children. */
bool search_spend_on(struct search *search, const struct value *container);

/* A copy of a match that outlives its visit. */
struct value *search_keep(struct arena *arena, const struct value *match);

/* The answer means nothing once the search has failed. */
bool filter_holds(struct search *search, const struct term *term, const struct value *current);
