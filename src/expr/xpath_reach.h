/* How much of an XML tree a selector needs, which decides whether a body can be read in parts.
 * Where that is not plain from its spelling, the answer is all of it. */
#pragma once

#include "expr/selector.h"

struct xpath_target {
    struct text name; /* without a prefix; "*" for any */
    size_t depth;     /* 1 for the root element; 0 for any */
};

/* True if the selector goes down from the document to elements that are known by their name or
 * depth, and whether one matches depends only on it and on its ancestors' start tags. */
bool xpath_find_target(const struct selector *selector, struct xpath_target *target);

/* Whether an xpath: or css: selector, applied to a record, looks only inside that record. */
bool xpath_stays_inside(const struct selector *selector);
