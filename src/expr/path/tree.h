/* A compiled query, in the RFC's terms. Private to this folder. */
#pragma once

#include "expr/path/path.h"
#include "expr/regex.h"

/* What the RFC calls a selector: one of those between a segment's brackets. */
struct choice {
    enum { CHOICE_STEP, CHOICE_SLICE, CHOICE_FILTER } kind;
    struct step step;
    int64_t start, end, stride;
    bool has_start, has_end;
    const struct term *filter;
    const struct choice *next;
};

struct segment {
    bool descends;
    const struct choice *choices;
    const struct segment *next;
};

struct query {
    const struct segment *segments;
    bool from_root;
    bool singular; /* it has only names and indexes */
};

enum term_kind {
    TERM_QUERY,

    /* These give a value, or nothing. */
    TERM_LITERAL,
    TERM_LENGTH,
    TERM_COUNT,
    TERM_VALUE,

    /* These are true or false. */
    TERM_MATCH,
    TERM_SEARCH,
    TERM_OR,
    TERM_AND,
    TERM_NOT,
    TERM_EQUAL,
    TERM_NOT_EQUAL,
    TERM_LESS_OR_EQUAL,
    TERM_GREATER_OR_EQUAL,
    TERM_LESS,
    TERM_GREATER,
};

/* A part of a filter. */
struct term {
    enum term_kind kind;
    const struct value *literal;
    struct query query;
    const struct regex *regex; /* of a match or search whose pattern is a valid literal */
    const struct term *operands, *next;
};

/* Compiles an I-Regexp (RFC 9485), to match all of a text or any part. NULL if it is not one. */
const struct regex *iregexp_compile(struct arena *arena, struct text pattern, bool whole);
