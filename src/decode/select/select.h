/* What the files that apply selectors share with the rest of this layer. */
#pragma once

#include "decode/format.h"

/* Applies a selector among the layers of document that have been opened. As document_select, but
 * a query gives an array however many match. */
const struct value *select_in_document(struct document *document, const struct selector *selector);

/* Makes the document fail for the selector's problem, unless it has failed before. Gives NULL. */
const struct value *select_fail(struct document *document, const struct error *problem);

/* Whether the document's format has only text, and no numbers. */
bool select_is_untyped(const struct document *document);

/* What "records" makes of its selector's result: SQL gives an array or an object as JSON text. */
const struct value *select_as_list(const struct selector *records, const struct value *found,
                                   struct arena *arena);

/* The innermost layer in which a selector of that kind can look, and then the next one out from
 * after, which is NULL at first. NULL if there is none. A document with no "unwrap" is its own
 * only layer. */
struct document *unwrap_next_layer(struct document *document, enum selector_kind kind,
                                   const struct document *after);

/* Opens each layer of a response whose decoding has "unwrap". Gives the one with the records, which
 * owns the others. */
struct document *unwrap_open(const struct decoding *decoding, struct response *response,
                             struct part_place part);
void unwrap_free_layers(struct document *document);

/* The layer that is the response's body. */
static inline struct document *unwrap_outermost(struct document *document)
{
    return document->layers ? document->layers[0] : document;
}
