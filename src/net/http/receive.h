/* Builds a response from header lines and body bytes, within limits. A function that returns false
 * has failed the exchange. */
#pragma once

#include "net/http/exchange.h"

#define RECEIVE_MAX_HEADER_BYTES 262144
#define RECEIVE_MAX_HEADERS 500

struct receiver {
    struct exchange *exchange;
    size_t max_body;
    bool head_request, range_request;
    size_t header_bytes, header_count;
    size_t announced; /* by Content-Length */
    bool headers_done;
    bool body_unwanted; /* an error page was over max_body, and its status is enough */
};

MUST_USE bool receive_header(struct receiver *receiver, struct text line);

/* Also false, without a failure, once body_unwanted is set. */
MUST_USE bool receive_body(struct receiver *receiver, struct text bytes);

/* After the last byte: checks that nothing is missing, and inflates the body. */
void receive_finish(struct receiver *receiver);
