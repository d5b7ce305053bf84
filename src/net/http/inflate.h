/* Decompresses bodies. libcurl could, but does not tell whether a stream reached its end. */
#pragma once

#include "base/response.h"

enum inflate_result {
    INFLATE_DONE,
    INFLATE_CUT_SHORT,
    INFLATE_DAMAGED,
    INFLATE_TOO_LARGE,
    INFLATE_NO_MEMORY,
    INFLATE_UNKNOWN_CODING,
};

/* Undoes the response's Content-Encoding and then, if the body is a gzip file, that too. The end
 * of a stream proves the body whole, so it sets framed. No stage may give over limit bytes. */
enum inflate_result inflate_body(struct response *response, size_t limit);
