/* Translates any selector but header: to XPath, for a tree that has no namespaces. */
#pragma once

#include "base/buffer.h"
#include "expr/selector.h"

/* A path goes down by names from the record's element or, in_document, from the root element,
 * whose own name it may start with. There, a bare name is found at any depth. */
void xpath_from_selector(const struct selector *selector, bool in_document, struct buffer *xpath);
