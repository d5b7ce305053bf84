/* "children": takes the lists inside a record through the pipelines of their own tables. */
#pragma once

#include "engine/walk/pipeline.h"

/* For a record whose own columns the pipeline has just filled. Adds its children to the page, and
 * gives it a hash of each list, so that a change in one is a change of its row. A bad child makes
 * the whole record bad, since a row is never stored without its children. */
MUST_USE bool lists_take(struct pipeline *pipeline, const struct record *record,
                         struct page_record *row, struct error *err);
