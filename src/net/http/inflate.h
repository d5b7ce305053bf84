/* Decompresses bodies as they arrive. libcurl could, but does not tell whether the compressed data
 * reached its end. */
#pragma once

#include "base/body_stream.h"

/* A filter that undoes the response's Content-Encoding and then, if the body is a gzip file, that
 * too. The end of compressed data proves the body whole, so finishing sets response->framed. No
 * layer may give over limit bytes. Borrows response, and takes over next. */
struct body_stream *inflate_stream(struct response *response, size_t limit,
                                   struct body_stream *next);
