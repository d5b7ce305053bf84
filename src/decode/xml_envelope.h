/* What stands around the records of an XML document, such as counts, cursors and errors. */
#pragma once

#include "decode/format.h"

/* Elements as objects of their attributes and children, to a limited depth and number, without the
 * records. An element that has only text is a string. Children that share a name are some other
 * list, and give an array that holds just the first. */
struct xml_envelope {
    const struct value *root;   /* NULL if the root element is itself the record */
    const struct value *holder; /* the object in it that held the first record; may be NULL */
};

/* Lives as long as document. */
struct xml_envelope xml_envelope(struct document *document);
