/* Keeps requests to what each origin's robots.txt allows, and fetches that file as a side fetch. */
#pragma once

#include "base/common.h"

struct fetch;
struct robots_file;

/* Whether a fetch that is ready may be sent now. If not, it has to wait, or has failed. Passes any
 * Crawl-delay on to its host. */
bool robots_admit(struct fetch *fetch, double now);

/* Free the side fetches first. */
void robots_free_all(struct robots_file *newest);
