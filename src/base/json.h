/* JSON text to values and back: the layer around cJSON that keeps what cJSON alone would lose.
 * Numbers keep their spelling, \u0000 and lone surrogates are accepted, and a large document need
 * never be a tree all at once. */
#pragma once

#include "base/buffer.h"
#include "base/value.h"

#define JSON_MAX_DEPTH 1000
#define JSON_WHOLE JSON_MAX_DEPTH

/* Unless it is asked for JSON_WHOLE, no call builds more values than this, since one can take forty
 * times the room of its text. The containers that would hold more stay folded. */
#define JSON_MAX_VALUES 200000

/* Checks all of text, which is valid UTF-8, and builds its outer levels: containers that lie
 * inside that many others stay folded, so 0 folds the root and JSON_WHOLE nothing. The result
 * borrows text. NULL on failure: PAWL_BAD_DATA, with the line and column and none of the text. */
MUST_USE const struct value *json_parse(struct arena *arena, struct text text, int levels,
                                        struct error *err);

/* Why a text is not JSON, and where. */
struct json_fault {
    const char *problem;
    size_t line, column;
    bool text_follows; /* one whole value was read, and the text goes on */
};

/* json_parse, for a caller that acts on the fault. */
MUST_USE const struct value *json_try_parse(struct arena *arena, struct text text, int levels,
                                            struct json_fault *fault);

/* Fills err as json_parse does, with advice added to the message, and gives false. */
bool json_fault_report(const struct json_fault *fault, const char *advice, struct error *err);

/* value if it is not folded (or NULL), else a copy with that many levels built. */
const struct value *json_unfold(struct arena *arena, const struct value *value, int levels);

/* Steps through a container's children, folded or not, building one at a time. */
struct json_children {
    const struct value *built; /* the next child of a container that is not folded */
    const char *at, *end;      /* the rest of one that is */
    bool named;
};

/* A scalar, or NULL, has no children. */
struct json_children json_children(const struct value *container);

/* The next child, or NULL after the last. If it has to be built, that is done in arena, which
 * the caller may clear between calls, and to that many levels. */
const struct value *json_next(struct json_children *children, struct arena *arena, int levels);

/* Adds value as JSON with no white space; what was parsed keeps its spelling. NULL is null. */
void json_write(struct buffer *out, const struct value *value);

/* The length of the NaN, Infinity or -Infinity that text starts with; 0 if there is none. They are
 * read as null, and written so. */
size_t json_non_finite_length(struct text text);

void json_write_string(struct buffer *out, struct text text);

/* The same, as text in arena that ends in a NUL. */
struct text json_print(struct arena *arena, const struct value *value);

/* A scalar's text, or a container's JSON. Ends in a NUL. */
struct text json_plain(struct arena *arena, const struct value *value);

/* A whole copy that borrows nothing. NULL for NULL. */
const struct value *json_copy(struct arena *arena, const struct value *value);

/* The line, from 1, of position in text. */
size_t json_line(struct text text, const char *position);
