#include "base/buffer.h"
#include "unit.h"

#include <stdlib.h>
#include <unistr.h>

START_TEST(printable_text_cannot_steer_a_terminal)
{
    AUTO(buffer_done) struct buffer out = {0};

    buffer_add_printable(&out, TEXT("a\033[2J\n\r\0北\xff\xc2\x9b\x7f"));
    ck_assert_str_eq(out.data, "a\\x1b[2J\\n\\x0d\\x00北\\xff\\u009b\\x7f");
}
END_TEST

START_TEST(text_is_cut_between_characters)
{
    ck_assert(text_is(text_head(TEXT("a北京"), 6), "a北"));
    ck_assert(text_is(text_head(TEXT("a北京"), 7), "a北京"));
}
END_TEST

START_TEST(invalid_bytes_are_found_where_libunistring_finds_them)
{
    static const char *const parts[] = {"a",    "abcdefgh", "é",    "北",          "🦀",
                                        "\x80", "\xe5\x8c", "\xff", "\xed\xa0\x80"};
    unsigned seed = 1;

    for (int round = 0; round < 20000; round++) {
        AUTO(buffer_done) struct buffer text = {0};

        for (int i = rand_r(&seed) % 24; i > 0; i--)
            buffer_add_string(&text, parts[rand_r(&seed) % (rand_r(&seed) % 8 ? 5 : 9)]);
        if (text_find_invalid(buffer_text(&text)) !=
            (const char *)u8_check((const uint8_t *)buffer_string(&text), text.length))
            ck_abort_msg("round %d", round);
    }
}
END_TEST

START_TEST(the_stored_hash_never_changes)
{
    ck_assert_uint_eq(text_hash(TEXT(""), 0), UINT64_C(0x2D06800538D394C2));
    ck_assert_uint_eq(text_hash(TEXT("abc"), 0), UINT64_C(0x78AF5F94892F3950));
}
END_TEST

START_TEST(an_error_can_quote_itself)
{
    struct error err;

    error_format(&err, PAWL_BAD_DATA, "cause");
    error_format(&err, PAWL_REFUSED, "the %s", err.message);
    error_prepend(&err, "page %d", 2);
    ck_assert_str_eq(err.message, "page 2: the cause");
    ck_assert_int_eq(err.status, PAWL_REFUSED);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, printable_text_cannot_steer_a_terminal);
    tcase_add_test(tests, text_is_cut_between_characters);
    tcase_add_test(tests, invalid_bytes_are_found_where_libunistring_finds_them);
    tcase_add_test(tests, the_stored_hash_never_changes);
    tcase_add_test(tests, an_error_can_quote_itself);
}
