/* A response's body is a stream: this is the one way in which received bytes reach whatever uses
 * them. A stream is either a consumer, or a filter that passes what it makes on to another stream.
 *
 *   libcurl --> net/http/receive.c --> filters (net/http/inflate.c) --> the consumer
 *
 * What a stream can rely on:
 *
 *   - It is opened once the final status and headers are known, and serves that one exchange.
 *     A redirect or another attempt gets a new one.
 *   - Bytes come in order, each once, in pieces that may end anywhere, even inside a character.
 *   - finish is called only if the transfer ended without a fault and with as many bytes as were
 *     announced. So a stream that is freed without it holds a true start of the body, and no more.
 *   - After finish or any failure, it is only freed.
 *
 * What it must do:
 *
 *   - Not wait, since it runs on the thread that drives every transfer.
 *   - Not take the body for whole before finish, since a checksum at its end may yet be wrong.
 *   - As a filter: bound what it passes on, and call finish on the next stream only if its own
 *     input was whole. */
#pragma once

#include "base/response.h"

enum stream_result {
    STREAM_OK,
    STREAM_CUT_SHORT,
    STREAM_DAMAGED,
    STREAM_TOO_LARGE,
    STREAM_NO_MEMORY,
    STREAM_UNKNOWN_CODING,
};

/* The first member of each kind of stream. */
struct body_stream {
    /* bytes is borrowed until the call returns. */
    enum stream_result (*write)(struct body_stream *stream, struct text bytes);
    enum stream_result (*finish)(struct body_stream *stream);

    /* A filter also frees the stream that follows it. */
    void (*release)(struct body_stream *stream);
};

/* Does nothing for NULL. */
void body_stream_free(struct body_stream *stream);
DEFINE_AUTO(struct body_stream, body_stream_free)

/* The consumer that collects the body in response->body. expected is a guess at its length, and
 * limit is the most that it may hold at once. */
struct body_stream *body_stream_to_memory(struct response *response, size_t expected, size_t limit);
