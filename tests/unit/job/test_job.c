#include "support.h"

#include <math.h>
#include <stdlib.h>

#define SMALLEST "`url`: `http://h/`, `key`: `id`, `tables`: {`t`: {}}"

START_TEST(fills_in_the_documented_defaults)
{
    AUTO(pawl_job_free_at) struct pawl_job *job = loaded("job.json", "{" SMALLEST "}");
    const struct table *table = job->tables;
    const struct transport *net = &table->transport;

    ck_assert_str_eq(table->request.method, "GET");
    ck_assert(table->request.idempotent == IDEMPOTENT_YES);
    ck_assert(net->connect_timeout == 10 && net->read_timeout == 30 && net->request_timeout == 600);
    ck_assert(net->max_body == 0 && net->concurrency == 1 && net->rate == 0);
    ck_assert(net->breaker_failures == 20 && net->breaker_cooldown == 300);
    ck_assert(net->retry.policy.attempts == 6 && net->retry.max_wait == 900);
    ck_assert(net->http2 && !net->robots);
    for (int status = 100; status < 700; status++)
        ck_assert(status_list_has(net->retry.statuses, status) ==
                  (status == 408 || status == 429 || status / 100 == 5));
    ck_assert(table->paging.type == PAGING_LINK && !table->paging.given);
    ck_assert_str_eq(table->decoding.records->source, "$");
}

START_TEST(the_public_retry_policy_is_the_default_of_jobs)
{
    AUTO(pawl_job_free_at) struct pawl_job *job = loaded("job.json", "{" SMALLEST "}");
    const struct pawl_retry_policy *policy = &job->tables->transport.retry.policy;

    /* Both start as zeroed memory, so their padding is equal too. */
    static const struct pawl_retry_policy public = PAWL_RETRY_DEFAULT;

    ck_assert_mem_eq(policy, &public, sizeof(public));
}

/* Settings, and the method, idempotent, robots, paginate.start and overlap that follow. */
static const char *const dependent[][2] = {
    {"`form`: {}", "POST 0 0 0 -1"},
    {"`method`: `query`, `body`: 1", "QUERY 1 0 0 -1"},
    {"`format`: `HTML`, `records`: `css:li`", "GET 1 1 0 -1"},
    {"`paginate`: {`type`: `page`, `param`: `p`}", "GET 1 0 1 -1"},
    {"`incremental`: {`field`: `a`, `stop_at_seen`: true}", "GET 1 0 0 60"},
    {"`incremental`: {`field`: `a`, `stop_at_seen`: true, `unit`: `number`}", "GET 1 0 0 0"},
};

START_TEST(a_default_can_depend_on_another_setting)
{
    AUTO(pawl_job_free_at)
    struct pawl_job *job =
        loaded("job.json", arena_printf(&arena, "{%s, " SMALLEST "}", dependent[_i][0]));
    const struct table *table = job->tables;
    const char *found =
        arena_printf(&arena, "%s %d %d %d %g", table->request.method, table->request.idempotent,
                     table->transport.robots, (int)table->paging.first,
                     table->incremental ? table->incremental->overlap : -1);

    ck_assert_str_eq(found, dependent[_i][1]);
}

START_TEST(a_table_merges_with_the_top)
{
    AUTO(pawl_job_free_at)
    struct pawl_job *job = loaded(
        "job.json",
        "{`url`: `http://h/`, `key`: `id`, `rate`: `600/m`, `body`: 1, `params`: {`a`: 1, `b`: 2},"
        " `headers`: {`Accept`: `x`, `A`: `y`}, `retry`: {`attempts`: 2, `delay`: `2m`},"
        " `rules`: [{`when`: {`status`: 404}, `then`: `END`}], `tables`: {"
        "  `t`: {`params`: {`a`: null, `c`: 3}, `headers`: {`accept`: `z`},"
        "        `retry`: {`delays`: [0, `1s`, `1h`]},"
        "        `rules`: [{`when`: `$.busy`, `then`: `retry`, `wait`: `$.after`}]},"
        "  `u`: {`rate`: null, `body`: null, `rules`: null, `breaker`: false}}}");
    const struct table *t = &job->tables[0];
    const struct table *u = &job->tables[1];

    assert_json(template_source(t->request.params), "{`b`:2,`c`:3}");
    assert_json(template_source(t->request.headers), "{`A`:`y`,`accept`:`z`}");
    ck_assert(t->transport.rate == 10 && t->request.idempotent == IDEMPOTENT_NO);
    ck_assert(t->transport.retry.policy.attempts == 4 &&
              t->transport.retry.policy.delays[2] == 3600);
    ck_assert(t->rule_count == 2 && t->rules[0].wait_at && t->rules[1].then == ACTION_END);
    ck_assert_str_eq(t->request.method, "POST");
    ck_assert_str_eq(u->request.method, "GET");
    ck_assert(u->transport.rate == 0 && u->rule_count == 0 && u->transport.breaker_failures == 0);
    ck_assert(u->transport.retry.policy.attempts == 2 &&
              u->transport.retry.policy.max_delay == 120);
}

/* Settings, the columns' names, and the key's definition. */
static const char *const keys[][3] = {
    {"`key`: `$['id']`", "id ", "[`id`]"},
    {"`key`: [`$.user.id`, `a.b`]", "user_id a.b ", "[{`user_id`:`$.user.id`},`a.b`]"},
    {"`key`: `b`, `columns`: {`a`: `x`, `b`: `y`}", "b a ", "[{`b`:`$.y`}]"},
    {"`key`: `$.u.id`, `columns`: {`u_id`: `$['u'].id`}", "u_id ", "[{`u_id`:`$.u.id`}]"},
    {"`key`: `$[1]`, `fields`: [`a`, `b`]", "b ", "[`b`]"},
    {"`key`: `$[0]`", "field_0 ", "[{`field_0`:`$[0]`}]"},
    {"`key`: `xpath:head/@id`, `format`: `XML`, `records`: `xpath://r`", "head_id ",
     "[{`head_id`:`xpath:head/@id`}]"},
    {"`key`: `_hash`, `columns`: {`a`: `x`}", "a ", "`_hash`"},
};

START_TEST(the_key_leads_the_columns)
{
    AUTO(buffer_done) struct buffer names = {0};
    AUTO(pawl_job_free_at)
    struct pawl_job *job =
        loaded("job.json",
               arena_printf(&arena, "{`url`: `http://h`, `tables`: {`t`: {%s}}}", keys[_i][0]));

    for (size_t i = 0; i < job->tables->column_count; i++)
        buffer_printf(&names, "%s ", job->tables->columns[i].name);
    ck_assert_str_eq(names.data, keys[_i][1]);
    assert_json(parsed(job->tables->key_definition, 0), keys[_i][2]);
}

START_TEST(tables_share_a_login_only_at_the_same_service)
{
    AUTO(pawl_job_free_at)
    struct pawl_job *job =
        loaded("job.json", "{`url`: `/x`, `key`: `id`, `base_url`: `http://a`, `auth`: {`type`: "
                           "`login`, `request`: {`url`: `/in`, `body`: [`{{secret.P}}`]}},"
                           " `tables`: {`t`: {}, `u`: {}, `v`: {`base_url`: `http://b`}}}");

    ck_assert_ptr_eq(job->tables[0].transport.auth, job->tables[1].transport.auth);
    ck_assert_ptr_ne(job->tables[0].transport.auth, job->tables[2].transport.auth);
    ck_assert_str_eq(job->tables[1].secrets.names[0], "P");
}

START_TEST(a_follower_is_linked_to_its_parent)
{
    AUTO(pawl_job_free_at)
    struct pawl_job *job =
        loaded("job.json",
               "{`key`: `id`, `tables`: {`Repos`: {`url`: `http://h`, `indexes`: [[`a`, `b`]]},"
               " `t`: {`url`: `http://h/{{each.owner.id}}/{{each.id}}/{{each.owner.name}}`,"
               " `for_each`: {`table`: `repos`, `only_changed`: true}}}}");
    const struct for_each *for_each = job->tables[1].for_each;

    ck_assert_str_eq(for_each->table, "Repos");
    ck_assert(for_each->used.count == 2 && !for_each->uses_whole);
    ck_assert_str_eq(for_each->used.names[0], "owner");
    ck_assert_uint_eq(job->tables[0].index_count, 2);
    ck_assert_str_eq(job->tables[0].indexes[1].names[0], "_round");
}

START_TEST(full_every_goes_with_each_kind_of_progress)
{
    AUTO(pawl_job_free_at)
    struct pawl_job *job = loaded(
        "job.json",
        "{`key`: `id`, `url`: `http://h`, `tables`: {`plain`: {},"
        " `field`: {`incremental`: {`field`: `t`, `stop_at_seen`: true, `full_every`: `Never`}},"
        " `resumed`: {`incremental`: {`resume_from`: `next`, `full_every`: 90}},"
        " `child`: {`url`: `http://h/{{each.id}}`, `incremental`: {`full_every`: `7d`},"
        "           `for_each`: {`table`: `plain`, `only_changed`: true}}}}");
    const struct table *tables = job->tables;

    ck_assert(tables[0].full_every == 0);
    ck_assert(tables[1].full_every == INFINITY && tables[1].incremental->field);
    ck_assert(tables[2].full_every == 90 && tables[2].incremental->resume_from);
    ck_assert(tables[3].full_every == 7 * 86400 && !tables[3].incremental);
}

/* The job's path, its "database", $STATE_DIRECTORY, and the result. */
static const char *const databases[][4] = {
    {"job.json", "null", "", "job.db"},
    {"/a.b/job", "null", "", "/a.b/job.db"},
    {"a/job.db", "null", "", "a/job.db.db"},
    {"a/job.json", "`b/c.sqlite`", "", "a/b/c.sqlite"},
    {"a/job.json", "null", "/state:/other", "/state/job.db"},
    {"a/job.json", "`/c.db`", "/state", "/c.db"},
};

START_TEST(resolves_the_database)
{
    setenv("STATE_DIRECTORY", databases[_i][2], 1);

    AUTO(pawl_job_free_at)
    struct pawl_job *job = loaded(
        databases[_i][0], arena_printf(&arena, "{`database`: %s, " SMALLEST "}", databases[_i][1]));

    ck_assert_str_eq(job->database, databases[_i][3]);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, fills_in_the_documented_defaults);
    tcase_add_test(tests, the_public_retry_policy_is_the_default_of_jobs);
    tcase_add_loop_test(tests, a_default_can_depend_on_another_setting, 0, COUNT_OF(dependent));
    tcase_add_test(tests, a_table_merges_with_the_top);
    tcase_add_loop_test(tests, the_key_leads_the_columns, 0, COUNT_OF(keys));
    tcase_add_test(tests, tables_share_a_login_only_at_the_same_service);
    tcase_add_test(tests, a_follower_is_linked_to_its_parent);
    tcase_add_test(tests, full_every_goes_with_each_kind_of_progress);
    tcase_add_loop_test(tests, resolves_the_database, 0, COUNT_OF(databases));
}
