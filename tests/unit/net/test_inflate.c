#include "net/http/inflate.h"
#include "unit.h"

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP = MAX_WBITS + 16, ZLIB = MAX_WBITS, RAW = -MAX_WBITS, ROOMY = 1 << 20 };

static void add_deflated(struct buffer *out, struct text plain, int window)
{
    z_stream stream = {.next_in = (const Bytef *)plain.data, .avail_in = (uInt)plain.length};

    ck_assert_int_eq(deflateInit2(&stream, 6, Z_DEFLATED, window, 8, Z_DEFAULT_STRATEGY), Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, plain.length);
    stream.next_out = (Bytef *)buffer_extend(out, stream.avail_out);
    ck_assert_int_eq(deflate(&stream, Z_FINISH), Z_STREAM_END);
    buffer_truncate(out, out->length - stream.avail_out);
    deflateEnd(&stream);
}

static struct response encoded(const char *coding, struct text plain, int window)
{
    struct response response = {.status = 200};

    if (coding)
        response_add_header(&response, TEXT("Content-Encoding"), text_of(coding));
    add_deflated(&response.body, plain, window);
    return response;
}

/* Passes the response's body through the filter in pieces of that size, and back into it. */
static enum stream_result inflate_in_pieces(struct response *response, size_t limit, size_t size)
{
    AUTO(buffer_done) struct buffer sent = response->body;
    const uint64_t most = limit;
    AUTO(body_stream_free_at)
    struct body_stream *stream = inflate_codings(
        response, &most,
        inflate_file(response, &most, body_stream_to_memory(response, 0, SIZE_MAX)));
    enum stream_result result = STREAM_OK;

    response->body = (struct buffer){0};
    for (size_t at = 0; at < sent.length && result == STREAM_OK; at += size)
        result = stream->write(stream, (struct text){sent.data + at, MIN(size, sent.length - at)});
    return result == STREAM_OK ? stream->finish(stream) : result;
}

static enum stream_result inflate_body(struct response *response, size_t limit)
{
    return inflate_in_pieces(response, limit, ROOMY);
}

static const struct {
    const char *coding;
    int window;
} codings[] = {{"gzip", GZIP}, {"X-GZIP", GZIP}, {"deflate", ZLIB}, {"deflate", RAW}, {NULL, GZIP}};

START_TEST(a_stream_is_whole_only_at_its_very_end)
{
    struct text plain = TEXT("id,name\n1,one\n2,two\n3,three\n");
    AUTO(response_done)
    struct response whole = encoded(codings[_i].coding, plain, codings[_i].window);

    /* A file is known for gzip by its first three bytes. */
    for (size_t length = codings[_i].coding ? 0 : 3; length < whole.body.length; length++) {
        AUTO(response_done)
        struct response cut = encoded(codings[_i].coding, plain, codings[_i].window);

        buffer_truncate(&cut.body, length);
        ck_assert_int_ne(inflate_body(&cut, ROOMY), STREAM_OK);
    }
    ck_assert_int_eq(inflate_in_pieces(&whole, ROOMY, 1), STREAM_OK);
    ck_assert(whole.framed && text_equal(buffer_text(&whole.body), plain));
}
END_TEST

START_TEST(a_file_of_several_members_may_be_compressed_again_for_the_wire)
{
    AUTO(buffer_done) struct buffer file = {0};

    add_deflated(&file, TEXT("one "), GZIP);
    add_deflated(&file, TEXT("two"), GZIP);
    buffer_add(&file, TEXT("\0\0\0"));

    AUTO(response_done) struct response response = encoded("gzip", buffer_text(&file), GZIP);

    ck_assert_int_eq(inflate_in_pieces(&response, ROOMY, (size_t)_i), STREAM_OK);
    ck_assert_str_eq(response.body.data, "one two");
}
END_TEST

START_TEST(a_wrong_checksum_is_noticed)
{
    AUTO(response_done) struct response response = encoded("gzip", TEXT("[1, 2]"), GZIP);

    response.body.data[response.body.length - 5] ^= 1;
    ck_assert_int_eq(inflate_body(&response, ROOMY), STREAM_DAMAGED);
}
END_TEST

START_TEST(text_after_the_padding_is_damage)
{
    AUTO(response_done) struct response response = encoded("gzip", TEXT("[1, 2]"), GZIP);

    buffer_add(&response.body, TEXT("\0\n[3]"));
    ck_assert_int_eq(inflate_body(&response, ROOMY), STREAM_DAMAGED);
}
END_TEST

START_TEST(a_plain_body_of_any_length_passes_unchanged)
{
    AUTO(response_done) struct response response = {.status = 200};
    struct text plain = {"\x1f\x8b plain", (size_t)_i};

    buffer_add(&response.body, plain);
    ck_assert_int_eq(inflate_in_pieces(&response, ROOMY, 2), STREAM_OK);
    ck_assert(!response.framed && text_equal(buffer_text(&response.body), plain));
}
END_TEST

START_TEST(the_limit_counts_inflated_bytes_exactly)
{
    static const char zeros[300000];
    struct text plain = {zeros, sizeof(zeros)};
    AUTO(response_done) struct response fits = encoded("gzip", plain, GZIP);
    AUTO(response_done) struct response over = encoded("gzip", plain, GZIP);
    AUTO(response_done) struct response bomb = encoded("gzip", plain, GZIP);

    ck_assert_int_eq(inflate_body(&fits, plain.length), STREAM_OK);
    ck_assert_uint_eq(fits.body.length, plain.length);
    ck_assert_int_eq(inflate_body(&over, plain.length - 1), STREAM_TOO_LARGE);
    ck_assert_int_eq(inflate_body(&bomb, 1000), STREAM_TOO_LARGE);
    ck_assert_uint_lt(bomb.body.capacity, 2000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_stream_is_whole_only_at_its_very_end, 0, COUNT_OF(codings));
    tcase_add_loop_test(tests, a_file_of_several_members_may_be_compressed_again_for_the_wire, 1,
                        20);
    tcase_add_test(tests, a_wrong_checksum_is_noticed);
    tcase_add_test(tests, text_after_the_padding_is_damage);
    tcase_add_loop_test(tests, a_plain_body_of_any_length_passes_unchanged, 0, 8);
    tcase_add_test(tests, the_limit_counts_inflated_bytes_exactly);
}
