/* Decompresses bodies as they arrive. libcurl could, but does not tell whether the compressed data
 * reached its end. */
#pragma once

#include "base/body_stream.h"

#define GZIP_SIGNATURE "\x1f\x8b\x08"

/* A filter that undoes the response's Content-Encoding. The end of compressed data proves the body
 * whole, so finishing sets response->framed. No layer may give over *limit bytes, which may grow
 * meanwhile. Borrows response and limit, and takes over next. */
struct body_stream *inflate_codings(struct response *response, const uint64_t *limit,
                                    struct body_stream *next);

/* The same for a body that may be a gzip file, in which case it sets response->unpacked. */
struct body_stream *inflate_file(struct response *response, const uint64_t *limit,
                                 struct body_stream *next);

/* Whether inflate_codings has anything to undo. */
bool inflate_is_needed(struct response *response);
