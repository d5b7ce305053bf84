/* What a robots.txt (RFC 9309) asks of pawl. */
#pragma once

#include "base/arena.h"

/* The least that the RFC has a crawler read. Lines past it are ignored. */
#define ROBOTS_MAX_SIZE ((size_t)500 * 1024)

/* All zero allows everything. */
struct robots_rules {
    const struct robots_rule *first;
    double delay; /* Crawl-delay, in seconds */
};

/* Takes the groups that name pawl or, if there are none, those for "*". */
struct robots_rules robots_parse(struct text file, struct arena *arena);

/* The line that forbids target, which is a URL's path and query; NULL if it is allowed. */
const char *robots_forbidding_line(const struct robots_rules *rules, struct text target);
