#include "base/file.h"
#include "net/auth/credentials.h"
#include "net/auth/guess.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct pawl_job *job_with(const char *settings)
{
    return loaded(
        "job.json",
        arena_printf(&arena, "{`url`: `http://h/`, `tables`: {`t`: {`key`: `id`, %s}}}", settings));
}

static uint32_t digest_of(const char *settings)
{
    AUTO(pawl_job_free_at) struct pawl_job *job = job_with(settings);
    AUTO(secrets_free_at) struct secrets *secrets = secrets_new();
    const struct table *table = job->tables;

    /* Each run gets another. */
    secrets_add(secrets, "token", text_of(arena_printf(&arena, "%d", (int)random_below(99999))));
    return credentials_digest(&table->transport, &table->request, table->secrets, secrets);
}

/* Each takes its credential from the variable V. */
static const char *const carriers[] = {
    "`params`: {`q`: `{{secret.V}}`}",
    "`params`: {`api_key`: `{{env.V}}`}",
    "`url`: `http://h/?apiKey={{env.V}}`",
    "`url`: `http://me:{{env.V}}@h/{{each}}`, `for_each`: {`values`: [1]}",
    "`base_url`: `http://me:{{env.V}}@h`, `url`: `/`",
    "`headers`: {`Authorization`: `Bearer {{env.V}}`}",
    "`headers`: {`X-Shop-Token`: `{{env.V}}`}",
    "`headers`: {`Cookie`: `a=b; sid={{env.V}}`}",
    "`auth`: {`type`: `bearer`, `token`: `{{env.V}}`}",
    "`auth`: {`type`: `basic`, `username`: `{{env.V}}`, `password`: `p`}",
    ("`auth`: {`type`: `oauth2`, `token_url`: `http://h/`, `client_id`: `c`, `client_secret`: `s`,"
     " `scope`: `{{env.V}}`}"),
    "`auth`: {`type`: `login`, `request`: {`url`: `http://h/`, `form`: {`user`: `{{env.V}}`}}}",
};

START_TEST(the_digest_changes_with_a_credential_and_not_with_the_run)
{
    setenv("V", "the-first-one", 1);

    uint32_t first = digest_of(carriers[_i]);

    ck_assert_uint_lt(first, 1 << 24);
    ck_assert_uint_eq(digest_of(carriers[_i]), first);
    setenv("V", "the-second-one", 1);
    ck_assert_uint_ne(digest_of(carriers[_i]), first);
}

START_TEST(the_digest_ignores_other_settings_and_their_order)
{
    uint32_t one = digest_of("`params`: {`key`: `k`, `sig`: `s`, `page_token`: `a`}");
    uint32_t other = digest_of("`params`: {`sig`: `s`, `key`: `k`}, `headers`: {`Accept`: `*/*`}");

    ck_assert_uint_eq(one, other);
}

START_TEST(the_digest_covers_what_the_certificate_file_holds)
{
    char folder[] = P_tmpdir "/pawl-credentials-XXXXXX";
    const char *path = arena_printf(&arena, "%s/client.pem", mkdtemp(folder));
    const char *settings = arena_printf(&arena, "`tls`: {`cert_file`: `%s`}", path);

    ck_assert(file_replace(path, TEXT("alice"), 0600, false, &err));

    uint32_t first = digest_of(settings);

    ck_assert(file_replace(path, TEXT("bob"), 0600, false, &err));
    ck_assert_uint_ne(digest_of(settings), first);
    ck_assert(unlink(path) == 0 && rmdir(folder) == 0);
}

static const struct {
    const char *settings, *guessed;
} guesses[] = {
    {"`url`: `http://h/?sort_key=a&Api-Key=b%2Fc&token`", " job.token= job.Api-Key=b/c"},
    {"`url`: `http://h/bot{{env.BOT_TOKEN}}/`", " env.BOT_TOKEN=from-env"},
    {"`url`: `{{env.WHOLE}}`", " job.key=inside"},
    {"`params`: {`key`: [`a`, 12], `page_token`: `c`}", " job.key=12 job.key=a"},
    {"`params`: {`token`: `{{each}}`}, `for_each`: {`values`: [1]}", ""},
    {"`params`: {`token`: `{{secret.S}}`}", ""},
    {"`body`: {`auth`: {`user`: `me`, `password`: `p`}, `secret`: true}", " job.password=p"},
    {"`headers`: {`Authorization`: `Token t`, `X-Author`: `a`}", " job.Authorization=t"},
    {"`headers`: {`Cookie`: `region=us-east-1; PHPSESSID=12345678`}", " job.PHPSESSID=12345678"},
};

START_TEST(only_fixed_values_under_telling_names_are_guessed)
{
    const char *found = "";

    setenv("BOT_TOKEN", "from-env", 1);
    setenv("WHOLE", "http://h/?a=b&key=inside", 1);

    AUTO(pawl_job_free_at) struct pawl_job *job = job_with(guesses[_i].settings);

    for (const struct guess *each = guesses_find(&job->tables->request, &arena); each;
         each = each->next)
        found = arena_printf(&arena, "%s %s=%.*s", found, each->label, TEXT_ARGS(each->value));
    ck_assert_str_eq(found, guesses[_i].guessed);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_digest_changes_with_a_credential_and_not_with_the_run, 0,
                        COUNT_OF(carriers));
    tcase_add_test(tests, the_digest_ignores_other_settings_and_their_order);
    tcase_add_test(tests, the_digest_covers_what_the_certificate_file_holds);
    tcase_add_loop_test(tests, only_fixed_values_under_telling_names_are_guessed, 0,
                        COUNT_OF(guesses));
}
