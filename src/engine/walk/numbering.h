/* Tells a link or cursor that finds its page by position, under the names that servers commonly
 * use. Records can slip between such pages, as they can between those that pawl counts itself. */
#pragma once

#include "job/job.h"

/* cursor is as the server gave it. */
bool numbering_in_cursor(const struct paging *paging, const struct value *cursor);
