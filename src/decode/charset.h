/* Bytes to text, by what is declared. */
#pragma once

#include "base/response.h"
#include "job/job.h"

#define UTF8_BOM "\xEF\xBB\xBF"

enum { MAX_CHARSET_LABEL = 40 };

struct charset {
    char name[MAX_CHARSET_LABEL + 1];
    const char *extension; /* another charset, for the characters that this one lacks */
    const char *origin;    /* for messages */
    bool replaces;         /* bytes that are not valid become U+FFFD, where they would fail */
    bool is_given;         /* by the job, so it is never doubted */
    int64_t offset;        /* in the body, of the next byte to convert */
    int64_t replaced;      /* bytes so far */
};

/* The encoding is the first that is named by: response->encoding, the job, a BOM, Content-Type, the
 * document itself; else UTF-8. start is the body's start, and ends in a NUL. Fails with
 * PAWL_BAD_CONFIG if the job's encoding is unknown. */
MUST_USE bool charset_choose(const struct decoding *decoding, struct response *response,
                             struct text start, struct charset *charset, struct error *err);

/* The charset that was chosen before and had that name. Fails with PAWL_BAD_DATA. */
MUST_USE bool charset_recall(const struct decoding *decoding, const char *name,
                             struct charset *charset, struct error *err);

/* Takes bytes off the front of piece, and adds them to out as valid UTF-8. Unless is_last, it may
 * leave some that are to come again with what follows them. Nothing but charset need be kept
 * between calls. Fails with PAWL_BAD_DATA. */
MUST_USE bool charset_convert(struct charset *charset, struct text *piece, bool is_last,
                              struct buffer *out, struct error *err);

/* All of that for a whole body: makes response->body valid UTF-8, and gives it without its BOM. A
 * body that is UTF-8 already is not copied. */
MUST_USE bool charset_decode(const struct decoding *decoding, struct response *response,
                             struct text *text, int64_t *replaced, struct error *err);
