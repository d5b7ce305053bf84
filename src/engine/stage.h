/* Sends a reply's records to the store together with where its walk goes next. The walk's state
 * changes only if that succeeds. */
#pragma once

#include "engine/walk.h"

MUST_USE bool stage_page(struct walk *walk, struct page_request *page, bool *stepped_back,
                         struct error *err);

/* Ends the walk, as WALK_DONE or WALK_SKIPPED, at a reply whose body is of no use. */
MUST_USE bool stage_end(struct walk *walk, struct page_request *page, enum walk_status status,
                        struct error *err);
