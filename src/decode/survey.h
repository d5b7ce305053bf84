/* Markup has only text. A survey of all of a document's records tells where that text is always a
 * number, so that 7 can be stored as one while a column with 007 in it stays text. */
#pragma once

#include "base/lookup.h"
#include "base/value.h"

/* What a document's records hold in one field, or as the result of one selector. */
struct survey {
    bool textual; /* some value is not a number */
    struct text name;
    struct lookup *members;

    /* The first member and the next sibling in the previous record. Records mostly keep one order,
     * so trying these first saves a look-up. */
    struct survey *last_first, *last_next;
};

/* survey starts as all zero, and grows in arena. */
void survey_add(struct survey *survey, const struct value *value, struct arena *arena);

/* Once every record is added: turns value's strings into numbers wherever all were. */
void survey_make_numbers(struct survey *survey, struct value *value, struct arena *arena);
