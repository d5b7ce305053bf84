/* Regular expressions, in PCRE2's syntax, over UTF-8. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct regex;

/* The result lives as long as arena, never changes, and may be used by several threads at once.
 * NULL on failure: PAWL_BAD_CONFIG. */
MUST_USE const struct regex *regex_compile(struct arena *arena, struct text pattern,
                                           struct error *err);

/* Looks for the first match. *found is its first group, or all of it if the pattern has no group,
 * and borrows subject; its data is NULL if there is no match. Of groups that are alternatives, the
 * first that took part counts. Fails with PAWL_BAD_DATA at the limit of work. */
MUST_USE bool regex_find(const struct regex *regex, struct text subject, struct text *found,
                         struct error *err);

/* The pattern as it was given. */
const char *regex_source(const struct regex *regex);
