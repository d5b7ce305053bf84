/* Input: a job file. */
#include "fuzz.h"
#include "job/job.h"

static void check_table(const struct table *table)
{
    const struct transport *transport = &table->transport;

    REQUIRE(table->name[0] && table->request.url && table->decoding.records);
    REQUIRE(table->key_count <= table->column_count);
    for (size_t i = 0; i < table->column_count; i++)
        REQUIRE(!table->columns[i].selector != !table->columns[i].template);
    REQUIRE(transport->concurrency >= 1 && transport->rate >= 0);
    REQUIRE(transport->connect_timeout > 0 && transport->read_timeout > 0);
    REQUIRE(transport->request_timeout > 0 && transport->retry.policy.attempts != 0);
    REQUIRE(table->paging.type != PAGING_CURSOR || table->paging.next);
    REQUIRE(!table->incremental || !table->incremental->field != !table->incremental->resume_from);
}

/* Layout must not matter, or saving the file in another editor would discard a round. */
static void check_same_when_compact(const struct pawl_job *job, struct text input)
{
    AUTO(arena_done) struct arena arena = {0};
    struct error err;
    const struct value *root = fuzz_is_utf8(input) ? json_parse(&arena, input, 0, &err) : NULL;

    if (!root)
        return;

    const char *compact = arena_printf(&arena, "\xEF\xBB\xBF%s\r\n", json_print(&arena, root).data);
    AUTO(pawl_job_free_at) struct pawl_job *again = job_parse(job->path, text_of(compact), &err);

    REQUIRE(again && again->table_count == job->table_count);
    for (size_t i = 0; i < job->table_count; i++) {
        REQUIRE(again->tables[i].fingerprint == job->tables[i].fingerprint);
        REQUIRE(again->tables[i].item_fingerprint == job->tables[i].item_fingerprint);
        REQUIRE(strcmp(again->tables[i].key_definition, job->tables[i].key_definition) == 0);
    }
}

void fuzz_one(struct text input)
{
    struct error err = {0};
    AUTO(pawl_job_free_at) struct pawl_job *job = job_parse("job.json", input, &err);

    if (!job) {
        REQUIRE(err.status == PAWL_BAD_CONFIG && text_starts(text_of(err.message), "job.json"));
        return;
    }
    for (size_t i = 0; i < job->table_count; i++) {
        check_table(&job->tables[i]);
        REQUIRE(job_table(job, job->tables[i].name, &err) == &job->tables[i]);
    }
    check_same_when_compact(job, input);
}
