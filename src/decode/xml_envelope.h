/* An XML document's envelope: what stands around its records, such as counts, cursors and errors.
 */
#pragma once

#include "decode/format.h"

/* The root element as an object whose members are its attributes and children, to a limited depth
 * and number. The records are left out. Of children that share a name, which makes them some
 * other list, the first stands in an array for all. An element with only text in it is a string,
 * and one that holds records is an object. NULL if the root is itself the record. Lives as long as
 * document. */
const struct value *xml_envelope(struct document *document);
