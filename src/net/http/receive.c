#include "net/http/receive.h"

#include "base/number.h"
#include "net/http/inflate.h"

#include <stdlib.h>

/* Gives whether the body may go on. */
static bool check_stream(struct receiver *receiver, enum stream_result result)
{
    struct exchange *exchange = receiver->exchange;
    struct response *response = &exchange->response;

    if (result == STREAM_OK)
        return true;
    receiver->body_unwanted = response->status >= 300;
    if (receiver->body_unwanted)
        buffer_done(&response->body);
    else if (result == STREAM_TOO_LARGE)
        exchange_fail(exchange, 0, PAWL_BAD_DATA,
                      "the body is larger than max_body (%zu bytes); ask for smaller pages, or "
                      "raise \"max_body\"",
                      receiver->max_body);
    else if (result == STREAM_NO_MEMORY)
        exchange_fail(exchange, 0, PAWL_NO_MEMORY,
                      "there is not enough memory for the body; ask for smaller pages");
    else if (result == STREAM_UNKNOWN_CODING)
        exchange_fail(exchange, 0, PAWL_BAD_DATA,
                      "cannot read Content-Encoding \"%.80s\"; only gzip and deflate may stand in "
                      "Accept-Encoding",
                      response_header(response, "Content-Encoding"));
    else
        exchange_fail(exchange, FAILURE_TRUNCATED, PAWL_UNAVAILABLE, "the compressed body %s",
                      result == STREAM_CUT_SHORT ? "was cut short" : "is damaged");
    return false;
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

    if (response->status < 200)
        return true;
    if (receiver->head_request || response_has_no_content(response) || response->status == 304 ||
        (coding && strcasestr(coding, "chunked"))) {
        response->framed = true;
    } else if (length && length[0] >= '0' && length[0] <= '9') {
        response->framed = true;
        receiver->announced = (size_t)MIN(strtoull(length, NULL, 10), SIZE_MAX);
    }
    if (receiver->announced > receiver->max_body)
        return check_stream(receiver, STREAM_TOO_LARGE);
    receiver->body = inflate_stream(response, receiver->max_body,
                                    body_stream_to_memory(response, receiver->announced));
    return true;
}

/* HTTP forbids these in a trailer, since they have to be known before the body. */
static bool must_precede_body(struct text name)
{
    return text_is_among(name, " contentencoding contentlength contentrange contenttype location "
                               "transferencoding ");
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
    struct text name = {line.data, colon ? (size_t)(colon - line.data) : 0};
    bool is_trailer = receiver->body != NULL;

    receiver->header_bytes += line.length;
    if (receiver->header_bytes > RECEIVE_MAX_HEADER_BYTES ||
        ++receiver->header_count > RECEIVE_MAX_HEADERS) {
        exchange_fail(receiver->exchange, 0, PAWL_BAD_DATA,
                      "the response's headers are over the limit of %d lines or %d bytes",
                      RECEIVE_MAX_HEADERS, RECEIVE_MAX_HEADER_BYTES);
        return false;
    }
    if (line.length > 0 && (line.data[0] == '\r' || line.data[0] == '\n'))
        return is_trailer || end_headers(receiver);
    if (!is_trailer && text_starts(line, "HTTP/"))
        begin_response(response, trimmed);
    else if (trimmed.data != line.data)
        continue_header(response, trimmed);
    else if (colon && !(is_trailer && must_precede_body(name)))
        response_add_header(response, name, text_after(line, name.length + 1));
    return true;
}

static bool refuse_cut_headers(struct receiver *receiver)
{
    exchange_fail(receiver->exchange, FAILURE_TRUNCATED, PAWL_UNAVAILABLE,
                  "the response was cut short in its headers");
    return false;
}

bool receive_body(struct receiver *receiver, struct text bytes)
{
    if (!receiver->body)
        return refuse_cut_headers(receiver);
    if (bytes.length > receiver->max_body - receiver->received)
        return check_stream(receiver, STREAM_TOO_LARGE);
    receiver->received += bytes.length;
    return check_stream(receiver, receiver->body->write(receiver->body, bytes));
}

/* Ranges in other units are some APIs' way of paging. */
static bool is_unwanted_part(struct receiver *receiver)
{
    struct response *response = &receiver->exchange->response;
    const char *range = response->status == 206 ? response_header(response, "Content-Range") : NULL;
    const char *slash = range && text_starts(text_of(range), "bytes ") ? strchr(range, '/') : NULL;

    return slash && !receiver->range_request && strtoull(slash + 1, NULL, 10) != receiver->received;
}

void receive_finish(struct receiver *receiver)
{
    if (receiver->body_unwanted)
        return;

    /* libcurl checks the length too, but not beside a Transfer-Encoding such as "identity". */
    if (!receiver->body)
        refuse_cut_headers(receiver);
    else if (receiver->received < receiver->announced || is_unwanted_part(receiver))
        exchange_fail(receiver->exchange, FAILURE_TRUNCATED, PAWL_UNAVAILABLE,
                      "the body was cut short: it has fewer bytes than its headers say");
    else
        check_stream(receiver, receiver->body->finish(receiver->body));
}

void receive_done(struct receiver *receiver)
{
    body_stream_free(TAKE(receiver->body));
}
