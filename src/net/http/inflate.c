#include "net/http/inflate.h"

#include "base/memory.h"

#include <limits.h>

#define ZLIB_CONST
#include <zlib.h>

#define GZIP_SIGNATURE "\x1f\x8b\x08"

enum {
    MAX_CODINGS = 3,
    GZIP_WINDOW = MAX_WBITS + 16,
    ZLIB_WINDOW = MAX_WBITS,
    RAW_WINDOW = -MAX_WBITS,
    HEAD_BYTES = sizeof(GZIP_SIGNATURE) - 1,
    PIECE_BYTES = 64 * 1024,
};

enum coding { CODING_GZIP, CODING_DEFLATE, CODING_GZIP_OR_NONE, CODING_UNKNOWN };

/* Undoes one coding. */
struct layer {
    struct body_stream stream;
    struct body_stream *next;
    struct response *response;
    enum coding coding;
    size_t room; /* what is left of the limit */
    enum {
        LAYER_STARTING, /* gathers head, which shows the format */
        LAYER_PASSING,  /* the bytes are not compressed */
        LAYER_INFLATING,
        LAYER_AFTER_MEMBER, /* another gzip member or padding may follow */
        LAYER_PADDING,
    } state;
    char head[HEAD_BYTES];
    size_t head_length;
    z_stream zlib;
    char *piece; /* PIECE_BYTES for zlib's output; NULL until zlib is set up */
};

/* "deflate" means zlib's format, but some servers send the bare stream. */
static int deflate_window(struct text bytes)
{
    const unsigned char *head = (const unsigned char *)bytes.data;
    bool wrapped =
        bytes.length >= 2 && (head[0] & 0xF) == Z_DEFLATED && (head[0] * 256 + head[1]) % 31 == 0;

    return wrapped ? ZLIB_WINDOW : RAW_WINDOW;
}

/* Tape and block tools pad files with NULs, and some servers add a line end. */
static bool is_padding(char byte)
{
    return byte == '\0' || text_trim((struct text){&byte, 1}).length == 0;
}

/* Takes from the start of in what belongs to the current member. */
static enum stream_result inflate_member(struct layer *layer, struct text *in)
{
    z_stream *zlib = &layer->zlib;
    uInt offered = (uInt)MIN(in->length, UINT_MAX);
    int status = Z_OK;

    zlib->next_in = (const Bytef *)in->data;
    zlib->avail_in = offered;
    do {
        zlib->next_out = (Bytef *)layer->piece;
        zlib->avail_out = PIECE_BYTES;
        status = inflate(zlib, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
            return status == Z_MEM_ERROR ? STREAM_NO_MEMORY : STREAM_DAMAGED;

        struct text piece = {layer->piece, PIECE_BYTES - zlib->avail_out};

        if (piece.length > layer->room)
            return STREAM_TOO_LARGE;
        layer->room -= piece.length;

        enum stream_result result = layer->next->write(layer->next, piece);

        if (result != STREAM_OK)
            return result;
    } while (status == Z_OK && zlib->avail_out == 0);
    *in = text_after(*in, offered - zlib->avail_in);
    if (status == Z_STREAM_END)
        layer->state = LAYER_AFTER_MEMBER;
    return STREAM_OK;
}

/* For any state but LAYER_STARTING. */
static enum stream_result take(struct layer *layer, struct text in)
{
    enum stream_result result = STREAM_OK;

    if (layer->state == LAYER_PASSING)
        return layer->next->write(layer->next, in);
    while (in.length > 0 && result == STREAM_OK) {
        if (layer->state == LAYER_INFLATING) {
            result = inflate_member(layer, &in);
        } else if (is_padding(in.data[0])) {
            layer->state = LAYER_PADDING;
            in = text_after(in, 1);
        } else if (layer->state == LAYER_AFTER_MEMBER && inflateReset(&layer->zlib) == Z_OK) {
            layer->state = LAYER_INFLATING;
        } else {
            result = STREAM_DAMAGED;
        }
    }
    return result;
}

static enum stream_result start(struct layer *layer)
{
    struct text head = {layer->head, layer->head_length};
    int window = layer->coding == CODING_DEFLATE ? deflate_window(head) : GZIP_WINDOW;

    if (layer->coding == CODING_UNKNOWN)
        return STREAM_UNKNOWN_CODING;
    if (layer->coding == CODING_GZIP_OR_NONE && !text_is(head, GZIP_SIGNATURE)) {
        layer->state = LAYER_PASSING;
    } else if (inflateInit2(&layer->zlib, window) == Z_OK) {
        layer->state = LAYER_INFLATING;
        layer->piece = memory_check(malloc(PIECE_BYTES));
    } else {
        return STREAM_NO_MEMORY;
    }
    return take(layer, head);
}

static enum stream_result write_layer(struct body_stream *stream, struct text bytes)
{
    struct layer *layer = (struct layer *)stream;

    if (layer->state != LAYER_STARTING)
        return take(layer, bytes);
    for (; bytes.length > 0 && layer->head_length < HEAD_BYTES; bytes = text_after(bytes, 1))
        layer->head[layer->head_length++] = bytes.data[0];
    if (layer->head_length < HEAD_BYTES)
        return STREAM_OK;

    enum stream_result result = start(layer);

    return result == STREAM_OK ? take(layer, bytes) : result;
}

static enum stream_result finish_layer(struct body_stream *stream)
{
    struct layer *layer = (struct layer *)stream;

    /* A reply with no body, such as a 304, may still name the coding that a body would have. */
    bool has_no_body = layer->head_length == 0 && layer->response->framed;
    enum stream_result result =
        layer->state == LAYER_STARTING && !has_no_body ? start(layer) : STREAM_OK;

    if (result != STREAM_OK)
        return result;
    if (layer->state == LAYER_INFLATING)
        return STREAM_CUT_SHORT;
    layer->response->framed |= layer->state != LAYER_PASSING;
    return layer->next->finish(layer->next);
}

static void release_layer(struct body_stream *stream)
{
    struct layer *layer = (struct layer *)stream;

    if (layer->piece)
        inflateEnd(&layer->zlib);
    body_stream_free(layer->next);
    free(layer->piece);
    free(layer);
}

static struct body_stream *add_layer(struct response *response, enum coding coding, size_t limit,
                                     struct body_stream *next)
{
    struct layer *layer = memory_zeroed(sizeof(*layer));

    *layer = (struct layer){
        .stream = {write_layer, finish_layer, release_layer},
        .next = next,
        .response = response,
        .coding = coding,
        .room = limit,
    };
    return &layer->stream;
}

struct body_stream *inflate_stream(struct response *response, size_t limit,
                                   struct body_stream *next)
{
    AUTO(free_at) char *list = memory_strdup(response_header(response, "Content-Encoding"));
    struct body_stream *first = add_layer(response, CODING_GZIP_OR_NONE, limit, next);
    int count = 0;

    /* The header lists the codings as they were applied, so each is undone before the previous.
     * Any other word is "identity", or a charset that was put in the wrong header. */
    for (char *rest = list, *word; count <= MAX_CODINGS && (word = strsep(&rest, ", \t"));) {
        struct text name = text_of(word);

        count += name.length > 0;
        if (count > MAX_CODINGS || text_is_among(name, " br zstd compress "))
            first = add_layer(response, CODING_UNKNOWN, limit, first);
        else if (text_is_among(name, " gzip xgzip "))
            first = add_layer(response, CODING_GZIP, limit, first);
        else if (text_is_word(name, "deflate"))
            first = add_layer(response, CODING_DEFLATE, limit, first);
    }
    return first;
}
