/* Finds XML's tags without checking them, for text that the parser has not seen or has refused. */
#pragma once

#include "base/text.h"

struct xml_tag {
    enum {
        TAG_START,
        TAG_END,
        TAG_EMPTY,   /* <a/> */
        TAG_LITERAL, /* CDATA, a comment, a declaration or an instruction: & is not special in it */
    } kind;
    struct text before; /* the text since the last tag */
    struct text whole;  /* from < to > */
};

/* Takes the next tag off rest, which must have a NUL after it. False if it has no whole one. */
bool xml_take_tag(struct text *rest, struct xml_tag *tag);

/* Of a start tag or an empty one, with any prefix. */
struct text xml_tag_name(const struct xml_tag *tag);
