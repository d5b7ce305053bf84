#include "init/init.h"

#include "base/json.h"
#include "init/private.h"
#include "secret/conceal.h"

static void probe_done(struct probe *probe)
{
    context_done(&probe->context);
    probe_free_jobs(probe);
    arena_done(&probe->arena);
}

static bool read_first_page(struct probe *probe, struct sample *first, struct error *err)
{
    if (!sample_fetch(probe, (struct request){0}, first, err))
        return err->status == PAWL_DENIED && !probe->draft.headers
                   ? error_set(
                         err, PAWL_DENIED,
                         "%s. To send a key: pawl init URL --header 'Authorization: Bearer KEY'",
                         err->message)
                   : false;
    if (!format_find(probe, first, err))
        return false;

    enum format format = probe->job->tables->decoding.format;

    if (format == FORMAT_HTML)
        layout_find_in_html(probe, first->document);
    else if (format == FORMAT_JSON || format == FORMAT_XML)
        layout_find(probe, first->document);
    if (!probe_compile(probe, err) || !sample_read(probe, first, err))
        return false;
    return first->count > 0 ||
           error_set(err, PAWL_BAD_DATA,
                     "the reply has no records to learn from. Give a URL whose first page has "
                     "some. The reply: %s",
                     conceal_quote(probe->context.secrets, buffer_text(&first->response->body),
                                   &probe->arena));
}

/* A wrong key would lose rows, where a hash only keeps each version of one. */
static void choose_key(struct probe *probe, const struct sample *first, const struct sample *second,
                       bool saw_all)
{
    const struct log *log = &probe->context.log;
    long long seen = MIN(first->count, SAMPLE_RECORDS) + MIN(second->count, SAMPLE_RECORDS);
    bool certain = false;
    const char *key = key_find(probe, first, second, &certain);

    probe->draft.key = key && (certain || (saw_all && seen > 1)) ? key : "_hash";
    if (probe->draft.key == key) {
        log_say(log, certain ? PAWL_LOG_INFO : PAWL_LOG_WARNING,
                "the key \"%s\" is unique in the %lld records seen%s", key, seen,
                certain ? "" : ", but its name does not promise that. Check that it will stay so");
        return;
    }
    log_say(log, PAWL_LOG_WARNING,
            "found no field that is sure to be unique, so records are keyed by their content, and "
            "one that changes becomes another row. %s",
            key ? arena_printf(&probe->arena,
                               "\"%s\" is unique in the %lld seen; if it always is, make it the "
                               "\"key\"",
                               key, seen)
                : "Set \"key\" to the field or fields that identify one");
}

/* In {"2027-01-01": {"rain": 0}, …} the name is all that tells one record from another. */
static bool check_names_are_spare(const struct draft *draft, struct error *err)
{
    const char *last_step = draft->records ? strrchr(draft->records, '.') : NULL;

    return !last_step || strcmp(last_step, ".*") != 0 || strcmp(draft->key, "_hash") != 0 ||
           error_set(err, PAWL_BAD_DATA,
                     "the records are listed under names, which this job does not keep, and no "
                     "field stands in for them, so equal records would become one row. Set "
                     "\"key\", or remove \"records\" to keep the reply whole");
}

static bool work_out(struct probe *probe, struct buffer *job, struct error *err)
{
    AUTO(sample_done) struct sample first = {0};
    AUTO(sample_done) struct sample second = {0};
    const struct log *log = &probe->context.log;
    bool certain = false;

    if (!read_first_page(probe, &first, err))
        return false;
    log_say(log, PAWL_LOG_INFO, "page one has %lld record%s", (long long)first.count,
            first.count == 1 ? "" : "s");

    const char *key = key_find(probe, &first, &second, &certain);

    if (!paging_guesses_try(probe, certain ? key : NULL, &first, &second, err))
        return false;

    const char *unfollowed = probe->draft.paginate ? NULL : paging_guesses_hint(probe, &first);

    if (probe->draft.paginate)
        log_say(log, PAWL_LOG_INFO, "paging by %s works: page two has %lld more",
                value_member(probe->draft.paginate, "type")->text.data, (long long)second.count);
    else if (!unfollowed)
        log_say(log, PAWL_LOG_WARNING,
                "found no further page. If the server has more records, add \"paginate\"");
    choose_key(probe, &first, &second,
               !probe->draft.paginate && !unfollowed && first.count <= SAMPLE_RECORDS);
    draft_write(&probe->draft, false, job);
    if (!unfollowed)
        return check_names_are_spare(&probe->draft, err);
    return error_set(err, PAWL_BAD_DATA,
                     "the reply shows more pages (%s), but no usual way to ask for them worked, "
                     "so this job is not complete. Add \"paginate\"; see man pawl-job",
                     unfollowed);
}

static bool start(struct probe *probe, const struct init_options *options, struct error *err)
{
    struct context *context = &probe->context;

    context_init(context, &options->run);
    if (!target_read(probe, options, err))
        return false;
    if (!probe_compile(probe, err))
        return error_set(err, PAWL_USAGE, "%s", err->message);
    context->net = net_new(&(struct net_options){.log = &context->net_log,
                                                 .secrets = context->secrets,
                                                 .cancel = options->run.cancel},
                           err);
    return context->net != NULL;
}

bool init_job(const struct init_options *options, struct buffer *job, struct error *err)
{
    AUTO(probe_done) struct probe probe = {0};

    if (start(&probe, options, err) && work_out(&probe, job, err))
        return true;
    context_clean_error(&probe.context, err);
    return false;
}
