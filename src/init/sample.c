/* Fetches and reads pages as the draft would. */
#include "base/body_limits.h"
#include "base/json.h"
#include "decode/stream/archive.h"
#include "engine/walk/page_request.h"
#include "init/private.h"

struct compiled_job {
    struct pawl_job *job;
    struct compiled_job *earlier;
};

struct reading {
    const struct table *table;
    struct sample *sample;
};

bool probe_compile(struct probe *probe, struct error *err)
{
    AUTO(buffer_done) struct buffer text = {0};
    struct compiled_job *compiled = ARENA_NEW(&probe->arena, struct compiled_job, 1);

    draft_write(&probe->draft, true, &text);
    *compiled =
        (struct compiled_job){job_parse("the job", buffer_text(&text), err), probe->earlier};
    if (!compiled->job)
        return false;
    probe->earlier = compiled;
    probe->job = compiled->job;
    return true;
}

void probe_free_jobs(struct probe *probe)
{
    for (; probe->earlier; probe->earlier = probe->earlier->earlier)
        pawl_job_free(probe->earlier->job);
}

static struct verdict judge_by_status(void *context, struct response *response)
{
    (void)context, (void)response;
    return (struct verdict){VERDICT_DEFAULT, -1, NULL};
}

bool sample_fetch(struct probe *probe, struct request request, struct sample *sample,
                  struct error *err)
{
    page_request_describe(probe->job->tables, &request);
    request.judge = judge_by_status;
    sample->fetch = net_fetch(probe->context.net, &request);
    while (!net_wait(probe->context.net, 1)) {
        if (!context_may_go_on(&probe->context, err))
            return false;
    }

    const struct fetch_result *result = fetch_result(sample->fetch);

    sample->response = result->response;
    if (result->outcome != FETCH_DELIVERED) {
        *err = result->error;
        return false;
    }

    struct buffer *body = &sample->response->body;

    return !archive_is(buffer_text(body)) ||
           archive_unpack(body, (struct archive_source){0}, body_limit_held(0), err);
}

bool sample_open(struct probe *probe, struct sample *sample, struct error *err)
{
    document_free(sample->document);
    sample->document = document_open(&probe->job->tables->decoding, sample->response);
    return document_check(sample->document, err);
}

static bool keep_record(void *context, const struct record *record, struct error *err)
{
    AUTO(arena_done) struct arena scratch = {0};
    const struct reading *reading = context;
    struct sample *sample = reading->sample;
    struct value *copy = value_new(&scratch, VALUE_OBJECT);

    if (record->flaw)
        return error_set(err, PAWL_BAD_DATA, "%s", record->flaw);
    if (++sample->count > SAMPLE_RECORDS)
        return true;
    VALUE_FOR_EACH(field, record->fields)
        value_put(&scratch, copy, NULL, field);
    for (size_t i = 0; i < reading->table->column_count; i++) {
        const struct column *column = &reading->table->columns[i];

        value_put(&scratch, copy, column->name, record_select(record, column->selector, &scratch));
    }
    value_put(&sample->arena, sample->records, NULL, json_copy(&sample->arena, copy));
    return true;
}

bool sample_read(struct probe *probe, struct sample *sample, struct error *err)
{
    sample->count = 0;
    sample->records = value_new(&sample->arena, VALUE_ARRAY);
    return sample_open(probe, sample, err) &&
           document_records(sample->document, keep_record,
                            &(struct reading){probe->job->tables, sample}, err);
}

void sample_done(struct sample *sample)
{
    document_free(sample->document);
    if (sample->fetch)
        fetch_free(sample->fetch);
    arena_done(&sample->arena);
    *sample = (struct sample){0};
}
