#include "net/http/receive.h"

#include "base/number.h"
#include "net/http/inflate.h"

#include <stdlib.h>

static bool refuse_large_body(struct receiver *receiver)
{
    struct response *response = &receiver->exchange->response;

    receiver->body_unwanted = response->status >= 300;
    if (receiver->body_unwanted)
        buffer_done(&response->body);
    else
        exchange_fail(receiver->exchange, 0, PAWL_BAD_DATA,
                      "the body is larger than max_body (%zu bytes); ask for smaller pages, or "
                      "raise \"max_body\"",
                      receiver->max_body);
    return false;
}

static bool refuse_for_memory(struct receiver *receiver)
{
    exchange_fail(receiver->exchange, 0, PAWL_NO_MEMORY,
                  "there is not enough memory for the body; ask for smaller pages");
    return false;
}

static bool make_room(struct receiver *receiver, size_t extra)
{
    struct buffer *body = &receiver->exchange->response.body;

    if (extra > receiver->max_body - body->length)
        return refuse_large_body(receiver);
    return buffer_try_reserve(body, extra) || refuse_for_memory(receiver);
}

/* "HTTP/1.1 200 OK". The headers of an interim response before it are dropped. */
static void begin_response(struct response *response, struct text line)
{
    const char *space = memchr(line.data, ' ', line.length);
    struct text code = space ? text_trim(text_after(line, (size_t)(space - line.data))) : TEXT("");
    int64_t status = 0;

    response->headers = NULL;
    response->status = number_integer(text_head(code, 3), &status) ? (int)status : 0;
    response->framed = !text_starts(line, "HTTP/1"); /* later versions end each stream */
}

static bool end_headers(struct receiver *receiver)
{
    struct response *response = &receiver->exchange->response;
    const char *coding = response_header(response, "Transfer-Encoding");
    const char *length = response_header(response, "Content-Length");

    receiver->headers_done = response->status >= 200;
    if (!receiver->headers_done)
        return true;
    if (receiver->head_request || response->status == 204 || response->status == 304 ||
        (coding && strcasestr(coding, "chunked"))) {
        response->framed = true;
    } else if (length && length[0] >= '0' && length[0] <= '9') {
        response->framed = true;
        receiver->announced = (size_t)MIN(strtoull(length, NULL, 10), SIZE_MAX);
        return make_room(receiver, receiver->announced);
    }
    return true;
}

/* An old way to split a long header: the next line starts with white space. */
static void continue_header(struct response *response, struct text more)
{
    struct header *last = response->headers;

    while (last && last->next)
        last = last->next;
    if (last)
        last->value = arena_printf(&response->arena, "%s%s%.*s", last->value,
                                   last->value[0] ? " " : "", TEXT_ARGS(more));
}

bool receive_header(struct receiver *receiver, struct text line)
{
    struct response *response = &receiver->exchange->response;
    struct text trimmed = text_trim(line);
    const char *colon = memchr(line.data, ':', line.length);

    receiver->header_bytes += line.length;
    if (receiver->header_bytes > RECEIVE_MAX_HEADER_BYTES ||
        ++receiver->header_count > RECEIVE_MAX_HEADERS) {
        exchange_fail(receiver->exchange, 0, PAWL_BAD_DATA,
                      "the response's headers are over the limit of %d lines or %d bytes",
                      RECEIVE_MAX_HEADERS, RECEIVE_MAX_HEADER_BYTES);
        return false;
    }
    if (line.length > 0 && (line.data[0] == '\r' || line.data[0] == '\n'))
        return receiver->headers_done || end_headers(receiver);
    if (!receiver->headers_done && text_starts(line, "HTTP/"))
        begin_response(response, trimmed);
    else if (trimmed.data != line.data)
        continue_header(response, trimmed);
    else if (colon)
        response_add_header(response, (struct text){line.data, (size_t)(colon - line.data)},
                            text_after(line, (size_t)(colon - line.data) + 1));
    return true;
}

bool receive_body(struct receiver *receiver, struct text bytes)
{
    if (!make_room(receiver, bytes.length))
        return false;
    buffer_add(&receiver->exchange->response.body, bytes);
    return true;
}

/* Ranges in other units are some APIs' way of paging. */
static bool is_unwanted_part(struct receiver *receiver)
{
    struct response *response = &receiver->exchange->response;
    const char *range = response->status == 206 ? response_header(response, "Content-Range") : NULL;
    const char *slash = range && text_starts(text_of(range), "bytes ") ? strchr(range, '/') : NULL;

    return slash && !receiver->range_request &&
           strtoull(slash + 1, NULL, 10) != response->body.length;
}

static void undo_codings(struct receiver *receiver)
{
    struct exchange *exchange = receiver->exchange;
    struct response *response = &exchange->response;
    enum inflate_result result = inflate_body(response, receiver->max_body);

    if (result == INFLATE_DONE)
        return;
    if (response->status >= 300) /* its status is enough */
        buffer_done(&response->body);
    else if (result == INFLATE_TOO_LARGE)
        refuse_large_body(receiver);
    else if (result == INFLATE_NO_MEMORY)
        refuse_for_memory(receiver);
    else if (result == INFLATE_UNKNOWN_CODING)
        exchange_fail(exchange, 0, PAWL_BAD_DATA,
                      "cannot read Content-Encoding \"%.80s\"; only gzip and deflate may stand in "
                      "Accept-Encoding",
                      response_header(response, "Content-Encoding"));
    else
        exchange_fail(exchange, FAILURE_TRUNCATED, PAWL_UNAVAILABLE, "the compressed body %s",
                      result == INFLATE_CUT_SHORT ? "was cut short" : "is damaged");
}

void receive_finish(struct receiver *receiver)
{
    struct exchange *exchange = receiver->exchange;

    if (receiver->body_unwanted)
        return;

    /* libcurl checks the length too, but not beside a Transfer-Encoding such as "identity". */
    if (!receiver->headers_done)
        exchange_fail(exchange, FAILURE_TRUNCATED, PAWL_UNAVAILABLE,
                      "the response was cut short in its headers");
    else if (exchange->response.body.length < receiver->announced || is_unwanted_part(receiver))
        exchange_fail(exchange, FAILURE_TRUNCATED, PAWL_UNAVAILABLE,
                      "the body was cut short: it has fewer bytes than its headers say");
    else
        undo_codings(receiver);
}
