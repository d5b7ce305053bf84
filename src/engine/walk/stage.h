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

/* Stages a part of a large body, which has no document if it holds no records. It goes with the
 * body_state and body_offset that describe gives once the records are extracted. */
typedef const char *part_describer(struct page_request *part, int64_t *offset);
MUST_USE bool stage_part(struct walk *walk, struct page_request *part, part_describer *describe,
                         struct error *err);

/* Ends the walk with that status, at a reply whose body is of no use. */
MUST_USE bool stage_end(struct walk *walk, struct page_request *page, enum walk_status status,
                        struct error *err);
