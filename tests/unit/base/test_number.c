#include "base/number.h"
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

START_TEST(only_the_usual_spelling_is_an_integer)
{
    static const char *const others[] = {
        "",
        "-",
        "007",
        "-0",
        "7.0",
        "+7",
        " 7",
        "1e3",
        "9223372036854775808",
        "-9223372036854775809",
    };
    int64_t integer = 0;

    for (size_t i = 0; i < COUNT_OF(others); i++)
        ck_assert_msg(!number_integer(text_of(others[i]), &integer), "%s", others[i]);
    ck_assert(number_integer(TEXT("9223372036854775807"), &integer) && integer == INT64_MAX);
    ck_assert(number_integer(TEXT("-9223372036854775808"), &integer) && integer == INT64_MIN);
    ck_assert(number_integer(TEXT("0"), &integer) && integer == 0);
}
END_TEST

static bool is_exact(const char *spelling)
{
    return number_real_is_exact(text_of(spelling), number_real(text_of(spelling)));
}

START_TEST(a_double_is_exact_if_it_gives_the_digits_back)
{
    ck_assert(is_exact("2.75") && is_exact("0.0") && is_exact("-0") && is_exact("0.1"));
    ck_assert(is_exact("0.30000000000000004") && is_exact("1.50000000000000000000000"));
    ck_assert(is_exact("5e-324") && is_exact("1.7976931348623157e308"));
    ck_assert(!is_exact("0.12345678901234567890") && !is_exact("9007199254740993.0"));
    ck_assert(!is_exact("1e999") && !is_exact("1e-999") && !is_exact("3e-324"));
}
END_TEST

START_TEST(numbers_are_ordered_past_the_reach_of_a_double)
{
    static const char *const ascending[] = {
        "-1e30",
        "-2",
        "-1.5",
        "-0.001",
        "0",
        "1e-400",
        "0.09",
        "0.1",
        "9007199254740992",
        "9007199254740993",
        "100000000000000000000000000001",
        "1e400",
    };

    for (size_t i = 0; i < COUNT_OF(ascending); i++) {
        for (size_t j = 0; j < COUNT_OF(ascending); j++)
            ck_assert_int_eq(number_compare(text_of(ascending[i]), text_of(ascending[j])),
                             (i > j) - (i < j));
    }
    ck_assert_int_eq(number_compare(TEXT("1200"), TEXT("1.20e3")), 0);
    ck_assert_int_eq(number_compare(TEXT("-0.0"), TEXT("0")), 0);
}
END_TEST

static double random_number(unsigned *seed, char spelling[static 48])
{
    int length = snprintf(spelling, 24, "%s%d.%0*d", rand_r(seed) % 2 ? "-" : "",
                          rand_r(seed) % (rand_r(seed) % 2 ? 10 : 1000000), 1 + rand_r(seed) % 9,
                          rand_r(seed) % 100000);

    if (rand_r(seed) % 4 == 0)
        snprintf(spelling + length, 24, "e%d", rand_r(seed) % 60 - 30);
    return strtod(spelling, NULL);
}

START_TEST(reading_and_ordering_agree_with_the_c_library)
{
    unsigned seed = 1;
    char a[48];
    char b[48];

    for (int round = 0; round < 50000; round++) {
        double x = random_number(&seed, a);
        double y = random_number(&seed, b);

        if (!number_is(text_of(a)) || number_real(text_of(a)) != x ||
            number_compare(text_of(a), text_of(b)) != (x > y) - (x < y))
            ck_abort_msg("%s and %s", a, b);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_the_usual_spelling_is_an_integer);
    tcase_add_test(tests, a_double_is_exact_if_it_gives_the_digits_back);
    tcase_add_test(tests, numbers_are_ordered_past_the_reach_of_a_double);
    tcase_add_test(tests, reading_and_ordering_agree_with_the_c_library);
}
