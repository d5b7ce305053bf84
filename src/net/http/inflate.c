#include "net/http/inflate.h"

#include "base/memory.h"

#include <brotli/decode.h>
#include <limits.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    MAX_CODINGS = 3,
    GZIP_WINDOW = MAX_WBITS + 16,
    ZLIB_WINDOW = MAX_WBITS,
    RAW_WINDOW = -MAX_WBITS,
    HEAD_BYTES = sizeof(GZIP_SIGNATURE) - 1,
    PIECE_BYTES = 64 * 1024,
};

enum coding {
    CODING_GZIP,
    CODING_DEFLATE,
    CODING_BROTLI,
    CODING_ZSTD,
    CODING_GZIP_OR_NONE,
    CODING_UNKNOWN
};

/* Undoes one coding. */
struct layer {
    struct body_stream stream;
    struct body_stream *next;
    struct response *response;
    enum coding coding;
    const uint64_t *limit;
    uint64_t given;
    enum {
        LAYER_STARTING, /* gathers head, which shows the format */
        LAYER_PASSING,  /* the bytes are not compressed */
        LAYER_INFLATING,
        LAYER_AFTER_MEMBER, /* another gzip member, zstd frame or padding may follow */
        LAYER_PADDING,
    } state;
    char head[HEAD_BYTES];
    size_t head_length;
    z_stream zlib;
    BrotliDecoderState *brotli;
    ZSTD_DCtx *zstd;
    char *piece; /* PIECE_BYTES for the output; NULL until one of those three is set up */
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

/* Each of these three takes bytes off in, fills the layer's piece up to *made, and notes the end of
 * the member. */

static enum stream_result step_zlib(struct layer *layer, struct text *in, size_t *made)
{
    z_stream *zlib = &layer->zlib;
    uInt offered = (uInt)MIN(in->length, UINT_MAX);

    zlib->next_in = (const Bytef *)in->data;
    zlib->avail_in = offered;
    zlib->next_out = (Bytef *)layer->piece;
    zlib->avail_out = PIECE_BYTES;

    int status = inflate(zlib, Z_NO_FLUSH);

    *in = text_after(*in, offered - zlib->avail_in);
    *made = PIECE_BYTES - zlib->avail_out;
    if (status == Z_STREAM_END) {
        layer->state = LAYER_AFTER_MEMBER;
        status = inflateReset(zlib);
    }
    if (status == Z_OK || status == Z_BUF_ERROR)
        return STREAM_OK;
    return status == Z_MEM_ERROR ? STREAM_NO_MEMORY : STREAM_DAMAGED;
}

static enum stream_result step_brotli(struct layer *layer, struct text *in, size_t *made)
{
    const uint8_t *next_in = (const uint8_t *)in->data;
    uint8_t *out = (uint8_t *)layer->piece;
    size_t room = PIECE_BYTES;
    BrotliDecoderResult status =
        BrotliDecoderDecompressStream(layer->brotli, &in->length, &next_in, &room, &out, NULL);

    in->data = (const char *)next_in;
    *made = PIECE_BYTES - room;
    if (status == BROTLI_DECODER_RESULT_SUCCESS)
        layer->state = LAYER_PADDING; /* there is never a second member */
    return status == BROTLI_DECODER_RESULT_ERROR ? STREAM_DAMAGED : STREAM_OK;
}

static enum stream_result step_zstd(struct layer *layer, struct text *in, size_t *made)
{
    ZSTD_inBuffer input = {in->data, in->length, 0};
    ZSTD_outBuffer output = {layer->piece, PIECE_BYTES, 0};
    size_t status = ZSTD_decompressStream(layer->zstd, &output, &input);

    *in = text_after(*in, input.pos);
    *made = output.pos;
    if (status == 0)
        layer->state = LAYER_AFTER_MEMBER;
    return ZSTD_isError(status) ? STREAM_DAMAGED : STREAM_OK;
}

/* Takes from the start of in what belongs to the current member. */
static enum stream_result inflate_member(struct layer *layer, struct text *in)
{
    enum stream_result result = STREAM_OK;
    size_t made = 0;

    do {
        if (layer->brotli)
            result = step_brotli(layer, in, &made);
        else
            result = layer->zstd ? step_zstd(layer, in, &made) : step_zlib(layer, in, &made);
        layer->given += made;
        if (result == STREAM_OK && layer->given > *layer->limit)
            result = STREAM_TOO_LARGE;
        if (result == STREAM_OK)
            result = layer->next->write(layer->next, (struct text){layer->piece, made});
    } while (result == STREAM_OK && layer->state == LAYER_INFLATING && made == PIECE_BYTES);
    return result;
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
        } else if (layer->state == LAYER_AFTER_MEMBER) {
            layer->state = LAYER_INFLATING;
        } else {
            result = STREAM_DAMAGED;
        }
    }
    return result;
}

static bool open_decoder(struct layer *layer, struct text head)
{
    if (layer->coding == CODING_BROTLI) {
        layer->brotli = BrotliDecoderCreateInstance(NULL, NULL, NULL);
        return layer->brotli;
    }
    if (layer->coding == CODING_ZSTD) {
        layer->zstd = ZSTD_createDCtx();
        return layer->zstd;
    }
    return inflateInit2(&layer->zlib, layer->coding == CODING_DEFLATE ? deflate_window(head)
                                                                      : GZIP_WINDOW) == Z_OK;
}

static enum stream_result start(struct layer *layer)
{
    struct text head = {layer->head, layer->head_length};

    if (layer->coding == CODING_UNKNOWN)
        return STREAM_UNKNOWN_CODING;
    if (layer->coding == CODING_GZIP_OR_NONE && !text_is(head, GZIP_SIGNATURE)) {
        layer->state = LAYER_PASSING;
    } else if (open_decoder(layer, head)) {
        layer->state = LAYER_INFLATING;
        layer->piece = memory_check(malloc(PIECE_BYTES));
        layer->response->unpacked |= layer->coding == CODING_GZIP_OR_NONE;
        layer->response->size = 0;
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

    if (layer->brotli)
        BrotliDecoderDestroyInstance(layer->brotli);
    else if (layer->zstd)
        ZSTD_freeDCtx(layer->zstd);
    else if (layer->piece)
        inflateEnd(&layer->zlib);
    body_stream_free(layer->next);
    free(layer->piece);
    free(layer);
}

static struct body_stream *add_layer(struct response *response, enum coding coding,
                                     const uint64_t *limit, struct body_stream *next)
{
    struct layer *layer = memory_zeroed(sizeof(*layer));

    *layer = (struct layer){
        .stream = {write_layer, finish_layer, release_layer},
        .next = next,
        .response = response,
        .coding = coding,
        .limit = limit,
    };
    return &layer->stream;
}

/* Gives how many there are. Any other word is "identity", or a charset in the wrong header. */
static size_t list_codings(struct response *response, enum coding codings[MAX_CODINGS + 1])
{
    AUTO(free_at) char *list = memory_strdup(response_header(response, "Content-Encoding"));
    size_t count = 0;
    int words = 0;

    for (char *rest = list, *word; words <= MAX_CODINGS && (word = strsep(&rest, ", \t"));) {
        struct text name = text_of(word);

        words += name.length > 0;
        if (words > MAX_CODINGS || text_is_among(name, " compress xcompress dcb dcz "))
            codings[count++] = CODING_UNKNOWN;
        else if (text_is_among(name, " gzip xgzip "))
            codings[count++] = CODING_GZIP;
        else if (text_is_word(name, "deflate"))
            codings[count++] = CODING_DEFLATE;
        else if (text_is_word(name, "br"))
            codings[count++] = CODING_BROTLI;
        else if (text_is_word(name, "zstd"))
            codings[count++] = CODING_ZSTD;
    }
    return count;
}

bool inflate_is_needed(struct response *response)
{
    enum coding codings[MAX_CODINGS + 1];

    return list_codings(response, codings) > 0;
}

struct body_stream *inflate_codings(struct response *response, const uint64_t *limit,
                                    struct body_stream *next)
{
    enum coding codings[MAX_CODINGS + 1];
    size_t count = list_codings(response, codings);

    /* The header lists the codings as they were applied, so each is undone before the previous. */
    for (size_t i = 0; i < count; i++)
        next = add_layer(response, codings[i], limit, next);
    return next;
}

struct body_stream *inflate_file(struct response *response, const uint64_t *limit,
                                 struct body_stream *next)
{
    return add_layer(response, CODING_GZIP_OR_NONE, limit, next);
}
