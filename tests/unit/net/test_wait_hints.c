#include "net/throttle/wait_hints.h"
#include "unit.h"

#define NOW 1800000000.0 /* Fri, 15 Jan 2027 08:00:00 GMT */
#define HOUR_BEHIND "Date: Fri, 15 Jan 2027 07:00:00 GMT"

static const struct {
    int status;
    const char *headers[3];
    struct wait_hints hints;
} cases[] = {
    {200, {NULL}, {0, -1, false}},
    {503, {"Retry-After: 7"}, {7, -1, true}},
    {503, {"retry-after: 0.25"}, {0.25, -1, true}},
    {503, {"Retry-After: 05"}, {5, -1, true}},
    {503, {"Retry-After: 3", "Retry-After: 9, 9"}, {9, -1, true}},
    {503, {"Retry-After: Fri, 15 Jan 2027 08:02:00 GMT"}, {120, -1, true}},
    {503, {"Retry-After: Fri, 15 Jan 2027 07:02:00 GMT", HOUR_BEHIND}, {120, -1, true}},
    {503, {"Retry-After: 2027-01-15T08:00:30Z"}, {30, -1, true}},
    {503, {"Retry-After: Fri, 15 Jan 2027 07:02:00 GMT"}, {0, -1, true}},
    {503, {"Retry-After: -5"}, {0, -1, true}},
    {503, {"Retry-After: 99999999999999999999999"}, {86400, -1, true}},
    {503, {"Retry-After: 1e999"}, {86400, -1, true}},
    {503, {"Retry-After: soon"}, {0, -1, false}},
    {503, {"Retry-After: "}, {0, -1, false}},
    {200, {"X-RateLimit-Remaining: 4", "X-RateLimit-Reset: 60"}, {0, 4, false}},
    {200, {"X-RateLimit-Remaining: 0", "X-RateLimit-Reset: 60"}, {60, 0, true}},
    {403, {"x-ratelimit-remaining: 0", "x-ratelimit-reset: 1800000003"}, {3, 0, true}},
    {403, {"X-RateLimit-Remaining: 0", "X-RateLimit-Reset: 1799996403", HOUR_BEHIND}, {3, 0, true}},
    {200, {"X-Rate-Limit-Remaining: 0", "X-Rate-Limit-Reset: 1800000002500"}, {2.5, 0, true}},
    {200,
     {"RateLimit-Remaining: 0.0", "RateLimit-Reset: 2027-01-15T08:05:00.000Z"},
     {300, 0, true}},
    {200,
     {"RateLimit-Remaining: 0", "RateLimit-Reset: Fri, 15 Jan 2027 08:00:09 GMT"},
     {9, 0, true}},
    {200, {"RateLimit-Remaining: 0", "RateLimit-Reset: 0"}, {1, 0, true}},
    {200, {"RateLimit-Remaining: 0"}, {0, 0, true}},
    {200, {"X-RateLimit-Remaining: -1", "X-RateLimit-Reset: 60"}, {0, -1, false}},
    {200,
     {"X-RateLimit-Remaining: 0", "X-RateLimit-Reset: 9", "X-RateLimit-Reset-After: 1.5"},
     {1.5, 0, true}},
    {200, {"X-RateLimit-Remaining: 0, 1999", "X-RateLimit-Reset: 1, 70000"}, {1, 0, true}},
    {200,
     {"x-ratelimit-remaining-requests: 0", "x-ratelimit-reset-requests: 6m3s"},
     {363, 0, true}},
    {200, {"RateLimit: limit=10, remaining=0, reset=5"}, {5, 0, true}},
    {200, {"RateLimit: \"day\";r=70;t=900, \"burst\";r=0;t=2"}, {2, 0, true}},
    {200, {"RateLimit: \"a\"; r=0; t=2", "RateLimit: \"b\";r=0;t=40"}, {40, 0, true}},
    {200, {"X-RateLimit-Reset: 60"}, {0, -1, false}},
    {429, {"X-RateLimit-Reset: 60"}, {60, -1, true}},
    {403, {"X-RateLimit-Remaining: 12", "X-RateLimit-Reset: 60"}, {0, 12, false}},
    {429, {"Retry-After: 2", "RateLimit-Remaining: 0", "RateLimit-Reset: 60"}, {2, 0, true}},
};

START_TEST(waits_and_quotas_are_read_in_their_real_spellings)
{
    AUTO(response_done) struct response response = {.status = cases[_i].status};

    for (size_t i = 0; i < COUNT_OF(cases[_i].headers) && cases[_i].headers[i]; i++) {
        const char *line = cases[_i].headers[i];
        size_t colon = strcspn(line, ":");

        response_add_header(&response, (struct text){line, colon}, text_of(line + colon + 1));
    }

    struct wait_hints hints = wait_hints_read(&response, NOW);

    ck_assert_double_eq_tol(hints.wait, cases[_i].hints.wait, 1e-3);
    ck_assert_double_eq(hints.remaining, cases[_i].hints.remaining);
    ck_assert_int_eq(hints.limited, cases[_i].hints.limited);
}
END_TEST

START_TEST(no_junk_gives_a_wait_out_of_bounds)
{
    static const char *const names[] = {"Retry-After", "RateLimit", "RateLimit-Remaining",
                                        "RateLimit-Reset", "Date"};
    static const char *const pieces[] = {"0",  "9",  "1e400", "-", ".", ",",   ";",         " ",
                                         "r=", "t=", "m",     "s", "=", "nan", "2027-01-15"};
    uint64_t seed = 1;

    for (int round = 0; round < 5000; round++) {
        AUTO(response_done) struct response response = {.status = 429};

        for (size_t i = 0; i < COUNT_OF(names); i++) {
            AUTO(buffer_done) struct buffer value = {0};

            while ((seed = text_hash(TEXT("next"), seed)) % 4 != 0)
                buffer_add_string(&value, pieces[(seed >> 8) % COUNT_OF(pieces)]);
            response_add_header(&response, text_of(names[i]), buffer_text(&value));
        }

        double wait = wait_hints_read(&response, NOW).wait;

        ck_assert(wait >= 0 && wait <= WAIT_HINTS_LONGEST_WAIT);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, waits_and_quotas_are_read_in_their_real_spellings, 0,
                        COUNT_OF(cases));
    tcase_add_test(tests, no_junk_gives_a_wait_out_of_bounds);
}
