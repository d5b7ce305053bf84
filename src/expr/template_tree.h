/* A compiled template: what template.c builds and template_fill.c reads. */
#pragma once

#include "expr/template.h"

/* A piece of a string: a placeholder, or else literal text. */
struct part {
    const struct reference *reference;
    struct text literal;
    struct part *next;
};

/* Mirrors one value of the source. */
struct node {
    const struct value *source;
    bool constant; /* filling it gives source itself */
    struct part *parts;
    size_t part_count;
    struct node *child, *next;
};

struct template
{
    const struct node *root;
    const struct reference *references;
    unsigned uses;
};
