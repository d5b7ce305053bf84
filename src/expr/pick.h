/* Applying the selectors that need no decoder. Each function fails as sql_evaluate and query_apply
 * do, and gives NULL in *picked if nothing matches. */
#pragma once

#include "base/response.h"
#include "expr/selector.h"

/* Applies a selector to a response whose body is json, which may be NULL. An XPath, and a selector
 * that needs a record, match nothing. A query with one match gives that, and with none NULL. */
MUST_USE bool pick_in_response(const struct selector *selector, struct response *response,
                               const struct value *json, struct arena *arena,
                               const struct value **picked, struct error *err);

/* What a setting that takes one value makes of a selector's result. */
const struct value *pick_lone_match(const struct selector *selector, const struct value *picked);

/* Where a SELECTOR_SQL finds its parameters. */
struct field_source {
    const struct value *(*get)(const struct field_source *source, const struct selector *field,
                               struct arena *arena);
    const void *context;
    bool untyped; /* as in sql_arguments */
};

/* A null that may be due to a missing field is no match, so that a patch leaves its column alone.
 */
MUST_USE bool pick_by_sql(const struct selector *selector, const struct field_source *source,
                          struct arena *arena, const struct value **picked, struct error *err);
