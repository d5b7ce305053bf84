/* What a walk makes of the outcome of its next page's fetch. */
#pragma once

#include "engine/walk/walk.h"

/* Stages the page, ends the walk, or sends it back for a check or a restart. After a failure, the
 * walk says what kind it was. */
MUST_USE bool reply_take(struct walk *walk, struct page_request *page, struct error *err);
