/* The ways in which a server may spell a secret that it echoes. Private to this folder. */
#pragma once

#include "base/buffer.h"

/* How one occurrence was spelled. All zero says nothing yet. */
struct encoding {
    unsigned char usual;    /* the form of the characters that URLs escape */
    unsigned char own[129]; /* the form of each ASCII punctuation mark, and last of non-ASCII */
};

static inline bool is_alphanumeric(char c)
{
    return (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

/* Whether an occurrence of secret could start with c. */
static inline bool encoding_may_start(struct text secret, char c)
{
    return c == secret.data[0] || c == '%' || c == '\\' || c == '&' || c == '+';
}

/* The length of the occurrence of secret that text starts with; 0 if there is none. */
size_t encoding_match(struct text secret, struct text text, struct encoding *encoding);

/* Adds what a placeholder needs after its label to record the encoding, such as "|url,2f=raw".
 * Adds nothing for the expected one: percent-encoded in a link, and else as it is. */
void encoding_describe(const struct encoding *encoding, bool in_link, struct buffer *out);

/* Adds secret in the encoding that was described. */
void encoding_apply(struct text secret, struct text description, bool in_link, struct buffer *out);
