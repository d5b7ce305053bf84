/* The ways in which a server may spell a secret that it echoes. Private to secrets.c. */
#pragma once

#include "base/buffer.h"

/* How one occurrence was spelled. All zero says nothing yet. */
struct disguise {
    unsigned char usual;    /* the form of the characters that URLs escape */
    unsigned char own[129]; /* the form of each ASCII punctuation mark, and last of non-ASCII */
};

static inline bool is_alphanumeric(char c)
{
    return (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

/* Whether an occurrence of secret could start with c. */
static inline bool disguise_may_start(struct text secret, char c)
{
    return c == secret.data[0] || c == '%' || c == '\\' || c == '&' || c == '+';
}

/* The length of the occurrence of secret that text starts with; 0 if there is none. */
size_t disguise_match(struct text secret, struct text text, struct disguise *disguise);

/* Adds what a placeholder needs after its label to record the disguise, such as "|url,2f=raw".
 * Adds nothing for the expected one: percent-encoded in a link, and else as it is. */
void disguise_describe(const struct disguise *disguise, bool in_link, struct buffer *out);

/* Adds secret in the disguise that was described. */
void disguise_apply(struct text secret, struct text description, bool in_link, struct buffer *out);
