/* Sends a reply's records to the store together with where its walk goes next. The walk's state
 * changes only if that succeeds. */
#pragma once

#include "engine/evidence.h"
#include "engine/walk/walk.h"

struct staged {
    enum end_check check; /* unless it is END_BELIEVE or END_DOUBT, nothing was saved */
    bool stepped_back;
};

MUST_USE bool stage_page(struct walk *walk, struct page_request *page, struct staged *staged,
                         struct error *err);

/* Ends the walk with that status, at a reply whose body is of no use. */
MUST_USE bool stage_end(struct walk *walk, struct page_request *page, enum walk_status status,
                        struct error *err);
