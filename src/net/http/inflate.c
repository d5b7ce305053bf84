#include "net/http/inflate.h"

#include "base/memory.h"

#include <limits.h>
#include <strings.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    MAX_CODINGS = 3,
    GZIP_WINDOW = MAX_WBITS + 16,
    ZLIB_WINDOW = MAX_WBITS,
    RAW_WINDOW = -MAX_WBITS,
    USUAL_RATIO = 6,
};

static bool is_gzip(struct text bytes)
{
    return text_starts(bytes, "\x1f\x8b\x08");
}

/* "deflate" means zlib's format, but some servers send the bare stream. */
static int deflate_window(struct text bytes)
{
    const unsigned char *head = (const unsigned char *)bytes.data;
    bool wrapped =
        bytes.length >= 2 && (head[0] & 0xF) == Z_DEFLATED && (head[0] * 256 + head[1]) % 31 == 0;

    return wrapped ? ZLIB_WINDOW : RAW_WINDOW;
}

/* Tape and block tools pad files with NULs, and some servers add a line end. */
static bool is_padding(struct text rest)
{
    while (rest.length > 0 && rest.data[0] == '\0')
        rest = text_after(rest, 1);
    return text_trim(rest).length == 0;
}

static enum inflate_result inflate_all(z_stream *stream, struct text in, size_t limit,
                                       struct buffer *out)
{
    for (;;) {
        /* One byte past the limit shows that there is more. */
        size_t allowed = limit - out->length + 1;
        size_t wanted = out->capacity > 0 ? 1 : in.length * USUAL_RATIO + 1;

        if (!buffer_try_reserve(out, MIN(wanted, allowed)))
            return INFLATE_NO_MEMORY;

        uInt offered = (uInt)MIN(in.length, UINT_MAX);
        uInt room = (uInt)MIN(MIN(out->capacity - out->length - 1, allowed), UINT_MAX);

        stream->next_in = (const Bytef *)in.data;
        stream->avail_in = offered;
        stream->next_out = (Bytef *)out->data + out->length;
        stream->avail_out = room;

        int status = inflate(stream, Z_NO_FLUSH);

        in = text_after(in, offered - stream->avail_in);
        buffer_extend(out, room - stream->avail_out);
        if (out->length > limit)
            return INFLATE_TOO_LARGE;
        if (status == Z_STREAM_END && is_padding(in))
            return INFLATE_DONE;
        if (status == Z_STREAM_END)
            status = inflateReset(stream); /* another member follows */
        if (status == Z_BUF_ERROR)
            return INFLATE_CUT_SHORT;
        if (status != Z_OK)
            return status == Z_MEM_ERROR ? INFLATE_NO_MEMORY : INFLATE_DAMAGED;
    }
}

static enum inflate_result inflate_layer(struct response *response, int window, size_t limit)
{
    struct buffer inflated = {0};
    z_stream stream = {0};

    if (inflateInit2(&stream, window) != Z_OK)
        return INFLATE_NO_MEMORY;

    enum inflate_result result =
        inflate_all(&stream, buffer_text(&response->body), MIN(limit, SIZE_MAX / 2), &inflated);

    inflateEnd(&stream);
    buffer_done(&response->body);
    response->body = inflated;
    response->framed = result == INFLATE_DONE;
    return result;
}

static enum inflate_result undo_coding(struct response *response, const char *coding, size_t limit)
{
    if (strcasecmp(coding, "gzip") == 0 || strcasecmp(coding, "x-gzip") == 0)
        return inflate_layer(response, GZIP_WINDOW, limit);
    if (strcasecmp(coding, "deflate") == 0)
        return inflate_layer(response, deflate_window(buffer_text(&response->body)), limit);
    if (strcasecmp(coding, "br") == 0 || strcasecmp(coding, "zstd") == 0 ||
        strcasecmp(coding, "compress") == 0)
        return INFLATE_UNKNOWN_CODING;
    /* "identity", or a charset that was put in the wrong header. */
    return INFLATE_DONE;
}

enum inflate_result inflate_body(struct response *response, size_t limit)
{
    if (response->body.length == 0 && response->framed)
        return INFLATE_DONE;

    AUTO(free_at) char *list = memory_strdup(response_header(response, "Content-Encoding"));
    enum inflate_result result = INFLATE_DONE;
    const char *codings[MAX_CODINGS];
    size_t count = 0;

    for (char *rest = list, *coding; (coding = strsep(&rest, ", \t"));) {
        if (coding[0] && count == MAX_CODINGS)
            return INFLATE_UNKNOWN_CODING;
        if (coding[0])
            codings[count++] = coding;
    }
    while (count > 0 && result == INFLATE_DONE)
        result = undo_coding(response, codings[--count], limit);
    if (result == INFLATE_DONE && is_gzip(buffer_text(&response->body)))
        result = inflate_layer(response, GZIP_WINDOW, limit);
    return result;
}
