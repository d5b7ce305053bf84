#include "base/body_stream.h"

#include "base/memory.h"

struct collector {
    struct body_stream stream;
    struct buffer *body;
    size_t expected, limit;
};

void body_stream_free(struct body_stream *stream)
{
    if (stream)
        stream->release(stream);
}

static enum stream_result collect(struct body_stream *stream, struct text bytes)
{
    struct collector *collector = (struct collector *)stream;
    struct buffer *body = collector->body;

    if (bytes.length > collector->limit - body->length)
        return STREAM_TOO_LARGE;
    if (!buffer_try_reserve(body, MAX(bytes.length, body->length == 0 ? collector->expected : 0)))
        return STREAM_NO_MEMORY;
    buffer_add(body, bytes);
    return STREAM_OK;
}

static enum stream_result finish_collecting(struct body_stream *stream)
{
    (void)stream;
    return STREAM_OK;
}

static void release_collector(struct body_stream *stream)
{
    free(stream);
}

struct body_stream *body_stream_to_memory(struct response *response, size_t expected, size_t limit)
{
    struct collector *collector = memory_zeroed(sizeof(*collector));

    *collector = (struct collector){
        {collect, finish_collecting, release_collector}, &response->body, expected, limit};
    return &collector->stream;
}
