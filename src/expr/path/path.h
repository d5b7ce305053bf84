/* JSONPath, as in RFC 9535. A path that has only names, indexes and wildcards is simple: it is a
 * list of steps, which the decoders can follow through a stream. Any other is a query. */
#pragma once

#include "expr/selector.h"

/* Reads path->source, which starts with $, and makes path a SELECTOR_PATH or a SELECTOR_QUERY.
 * Fails with PAWL_BAD_CONFIG. */
MUST_USE bool path_read(struct arena *arena, struct selector *path, struct error *err);

/* Reads the steps after a $ by looser rules than the RFC's, which suit real names: after a dot
 * stands any text up to the next dot or bracket, as in $.next-page or $.@id, and in quotes a
 * backslash keeps any character. */
MUST_USE bool path_read_loosely(struct arena *arena, const char *steps, struct selector *path);

/* The child that a name or an index picks; NULL if there is none, or value is NULL. If it has to be
 * built, that is done in arena, and it is folded. */
const struct value *path_step(const struct value *value, const struct step *step,
                              struct arena *arena);

int64_t path_count_children(const struct value *container);

/* A value, and the way to it. */
struct path_node {
    const struct value *value;
    const struct path_node *parent; /* NULL for the root */
    int64_t index; /* among its parent's children, if it is one of a list; -1 if it was named */
};

/* The object that holds the list in which node stands; NULL if there is none. */
const struct path_node *path_holder(const struct path_node *node);

/* The index of node, or of what holds it, in the nearest list; -1 if it is in none. */
int64_t path_position(const struct path_node *node);

/* Calls visit for each match of a SELECTOR_QUERY in order, and stops if that fails. The node is
 * borrowed until visit returns. *met_empty is set if a wildcard, slice or filter found its list and
 * picked nothing from it. Fails with PAWL_BAD_DATA at a limit of work that grows with root. */
typedef bool path_visitor(void *context, const struct path_node *node, struct error *err);
MUST_USE bool query_visit(const struct selector *query, const struct value *root,
                          path_visitor *visit, void *context, bool *met_empty, struct error *err);

/* As selector_apply, for a SELECTOR_QUERY: an array of the matches, or NULL. */
MUST_USE bool query_apply(const struct selector *query, const struct value *root,
                          struct arena *arena, const struct value **matches, struct error *err);

/* Whether a SELECTOR_QUERY's last step is a filter. */
bool query_ends_in_filter(const struct selector *query);
