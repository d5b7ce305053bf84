/* What parse.c and parse_filter.c share. A function that fails leaves at where the fault is. */
#pragma once

#include "expr/path/tree.h"

struct parser {
    const char *at;
    struct arena *arena;
    const char *problem; /* NULL for a plain syntax error */
    int depth;           /* of brackets and parentheses */
};

void parser_skip_blanks(struct parser *parser);

/* Moves past word if it comes next. */
bool parser_take(struct parser *parser, const char *word);

MUST_USE bool parse_string(struct parser *parser, struct text *string);

/* Reads from the $ or @ on. */
MUST_USE bool parse_query(struct parser *parser, struct query *query);

/* Reads what follows the ?. NULL on failure. */
MUST_USE struct term *parse_filter(struct parser *parser);
