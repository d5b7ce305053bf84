#include "support.h"

#include <stdlib.h>

struct fingerprints {
    uint64_t data, items;
};

static struct fingerprints define(const char *settings)
{
    AUTO(pawl_job_free_at)
    struct pawl_job *job = loaded(
        "job.json",
        arena_printf(&arena, "{`url`: `http://h/`, `key`: `id`, `tables`: {`t`: {%s}}}", settings));

    return (struct fingerprints){job->tables->fingerprint, job->tables->item_fingerprint};
}

#define SINCE "`params`: {`s`: `{{since}}`}, `incremental`: "
#define EACH "`params`: {`e`: `{{each}}`}, `for_each`: "

static const char *const harmless[][2] = {
    {"", "`rate`: `1/s`, `retry`: {`attempts`: 1}, `timeout`: {`read`: 1}, `concurrency`: 9"},
    {"", "`method`: `get`, `mode`: `Merge`, `format`: `json`, `records`: `$`, `raw`: false"},
    {"", "`auth`: {`type`: `bearer`, `token`: `t`}, `history`: true, `indexes`: `a`"},
    {"`params`: {`a`: 1, `b`: 2}", "`params`: {`b`:2,`a`:1}"},
    {"`headers`: {`Accept`: `x`}",
     "`headers`: {`accept`: `x`, `X-Api-Key`: `k`, `User-Agent`: `u`}"},
    {"`headers`: {`Authorization`: `Bearer a`}",
     "`headers`: {`Authorization`: `Bearer {{secret.B}}`}"},
    {"`params`: {`api_key`: `a`}", "`params`: {`api_key`: `b`}"},
    {"`params`: {`k`: `{{secret.A}}`}", "`params`: {`k`: `{{secret.B}}`}"},
    {"`url`: `http://u:a@h/?access_token=a&n=1`", "`url`: `http://u:b@h/?access_token=b&n=1`"},
    {"`paginate`: `none`", "`paginate`: {`type`: `NONE`}"},
    {SINCE "{`field`: `a`}", SINCE "{`field`: `a`, `unit`: `iso`, `overlap`: `1h`}"},
};

START_TEST(a_harmless_change_disturbs_nothing)
{
    ck_assert(define(harmless[_i][0]).data == define(harmless[_i][1]).data);
    ck_assert(define(harmless[_i][0]).items == define(harmless[_i][1]).items);
}

static const char *const distinct[] = {
    "",
    "`url`: `http://h/a`",
    "`url`: `http://h/?key=PROJECT`",
    "`url`: `/`, `base_url`: `http://g`",
    "`url`: `/`, `base_url`: `http://f`",
    "`method`: `POST`",
    "`params`: {`a`: 1, `b`: 2}",
    "`params`: {`a`: 2, `b`: 1}",
    "`params`: {`a`: [1, 2]}",
    "`params`: {`a`: [2, 1]}",
    "`body`: {`a`: 1}",
    "`body`: {`a`: `1`}",
    "`body`: {`q`: `a {{secret.K}}`}",
    "`body`: {`q`: `b {{secret.K}}`}",
    "`form`: {`a`: 1}",
    "`headers`: {`Accept-Language`: `de`}",
    "`format`: `jsonl`",
    "`records`: `$.a`",
    "`fields`: [`id`]",
    "`columns`: {`a`: `b`}",
    "`only_columns`: true",
    "`raw`: true",
    "`deleted`: `gone`",
    "`mode`: `replace`",
    "`paginate`: {`next`: `a`}",
    "`paginate`: {`type`: `page`, `param`: `p`}",
    "`paginate`: {`type`: `page`, `param`: `p`, `start`: 0}",
    SINCE "{`field`: `a`}",
    SINCE "{`field`: `b`}",
    SINCE "{`field`: `a`, `unit`: `number`}",
    EACH "{`values`: [1]}",
    EACH "{`values`: [1], `batch`: 2}",
    EACH "{`table`: `a`}",
    EACH "{`table`: `b`}",
};

START_TEST(each_change_to_the_data_is_noticed)
{
    uint64_t seen[COUNT_OF(distinct)];

    for (size_t i = 0; i < COUNT_OF(distinct); i++) {
        seen[i] = define(distinct[i]).data;
        for (size_t j = 0; j < i; j++)
            ck_assert_msg(seen[i] != seen[j], "%s is like %s", distinct[i], distinct[j]);
    }
}

START_TEST(a_new_item_changes_only_the_items)
{
    struct fingerprints before = define(EACH "{`values`: [1]}");
    struct fingerprints after = define(EACH "{`values`: [1, 2]}");

    ck_assert(before.data == after.data && before.items != after.items);
}

START_TEST(a_variable_counts_with_its_value)
{
    setenv("TENANT", "a", 1);

    struct fingerprints before = define("`params`: {`t`: `{{env.TENANT}}`}");

    setenv("TENANT", "b", 1);
    ck_assert(before.data != define("`params`: {`t`: `{{env.TENANT}}`}").data);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_harmless_change_disturbs_nothing, 0, COUNT_OF(harmless));
    tcase_add_test(tests, each_change_to_the_data_is_noticed);
    tcase_add_test(tests, a_new_item_changes_only_the_items);
    tcase_add_test(tests, a_variable_counts_with_its_value);
}
