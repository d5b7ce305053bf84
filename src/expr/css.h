/* CSS selectors as XPath 1.0: type, id, class and attribute selectors, the four combinators,
 * lists, :not, :root, :empty, the -child and -of-type families, ::text and ::attr(NAME). */
#pragma once

#include "base/buffer.h"

/* An XPath function that the evaluator provides: count(preceding-sibling::*), in constant time. */
#define CSS_SIBLINGS_BEFORE "pawl-siblings-before"

/* Another: whether its argument, a prefix, fits the namespace of the context node. */
#define CSS_HAS_PREFIX "pawl-has-prefix"

/* Adds a relative XPath that works from the document and from a record's element, which may
 * itself match; ::text or ::attr(NAME) alone means that element. Any other selector fails with
 * PAWL_BAD_CONFIG. */
MUST_USE bool css_to_xpath(const char *css, struct buffer *xpath, struct error *err);

/* Whether xpath came from a selector with ::text, whose elements stand for all the text in them. */
bool css_wants_text(const char *xpath);
