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
    unsigned uses;
    struct part *parts;
    size_t part_count;
    struct node *child, *next;
};

struct template
{
    const struct node *root;
    const struct reference *references;
};

/* What follows the "{{sql:" that placeholder starts with; its data is NULL if that is not there. */
struct text template_sql_start(struct text placeholder);

/* The first "}}" that is outside SQL's quotes; NULL if there is none. */
const char *template_sql_end(struct text rest);

/* Compiles source into reference, and links those that it implies after it. Gives the last of them
 * all; NULL on failure. */
MUST_USE struct reference *template_sql_read(struct arena *arena, struct text source,
                                             struct reference *reference, struct error *err);

/* The placeholder that a parameter stands for; 0 if there is none. */
enum placeholder template_sql_parameter(const char *name);
