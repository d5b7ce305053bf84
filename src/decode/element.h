/* Nodes of an XML or HTML tree as values. Every scalar is a string, or null. */
#pragma once

#include "base/value.h"

#include <libxml/tree.h>

struct element_reader {
    bool html;
    const char *base; /* what href and src are resolved against */
    struct arena *arena;
};

/* All the text in a node, trimmed. In HTML it is what a reader sees: without scripts, and with
 * white space collapsed. */
struct value *element_text(const struct element_reader *reader, const xmlNode *node);

/* An object. In XML: attributes, children, and any text as "value". In HTML: attributes, "text". */
struct value *element_fields(const struct element_reader *reader, const xmlNode *element);
