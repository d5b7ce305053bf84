/* A large body is read in parts, each of which is a small document of its own: the body is cut
 * where a record starts, what comes before is completed, and what follows is given a new start.
 *
 *   {"n": 3, "items": [1, 2, 3], "next": "b"}   gives   {"n": 3, "items": [1, 2]}
 *                                               and     {"n": 3, "items": [3], "next": "b"}
 *
 * So the decoders know nothing of streams, the last part has all that stands around the records,
 * and the text that is left over after a cut is all that is needed to go on from there. */
#pragma once

#include "base/buffer.h"
#include "job/job.h"

struct cut {
    size_t end;            /* where a record starts, with at least one before it */
    size_t dropped;        /* bytes just before end that belong to neither part, such as a comma */
    struct buffer closing; /* makes a whole document of the text before end */
    struct buffer opening; /* makes the start of a document of the text from end on */
};

void cut_done(struct cut *cut);

/* Where a document lies in its body. All zero for one that is the whole body. */
struct part_place {
    bool follows;     /* it starts with an opening */
    bool continues;   /* it ends with a closing */
    bool is_text;     /* it is valid UTF-8 already */
    int64_t replaced; /* bytes of the body that were not valid in its charset */
    int64_t records_before;
    int64_t lines_before; /* added to the number of a line, gives its number in the body */
};

/* Whether bodies of this format, read with these settings, can be cut at all. */
bool decoding_can_cut(const struct decoding *decoding);

/* Finds the last cut in text, which is the start of a document: valid UTF-8 that may end anywhere,
 * and has a NUL after it. follows is as in part_place, and cut starts as all zero. False if there
 * is none, which more text may change. Text that is malformed is left for the decoder to report. */
bool cut_find(const struct decoding *decoding, struct text text, bool follows, struct cut *cut);
