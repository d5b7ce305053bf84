#include "engine/run.h"

#include "base/descriptors.h"
#include "base/memory.h"
#include "engine/round/collect.h"
#include "net/auth/guess.h"
#include "net/auth/token_file.h"
#include "store/stage/page.h"

#include <stdio.h>
#include <strings.h>

/* A run over the job's tables. */
struct job_run {
    struct context context;
    const struct pawl_job *job;
    enum pawl_status *statuses; /* for each of the job's tables */
    struct run_series *series;
    bool *had_turn;             /* promoted by the run before, which did not end */
    struct pawl_counts *counts; /* as they stand before the run */
    struct error result;
    struct arena arena;
};

static void job_run_done(struct job_run *run)
{
    context_done(&run->context);
    arena_done(&run->arena);
}

void run_series_done(struct run_series *series)
{
    arena_done(&series->arena);
}

const char *pawl_version(void)
{
    return PAWL_VERSION;
}

const char *run_database(const struct pawl_job *job, const struct pawl_options *options)
{
    return options->database ? options->database : job->database;
}

bool run_check_tables(const struct pawl_job *job, const struct pawl_options *options,
                      struct error *err)
{
    for (size_t i = 0; i < options->table_count; i++) {
        if (!job_table(job, options->tables[i], err))
            return false;
    }
    return true;
}

bool run_includes(const struct pawl_job *job, const struct pawl_options *options,
                  const struct table *table)
{
    struct error unused;

    for (size_t i = 0; i < options->table_count; i++) {
        if (job_table(job, options->tables[i], &unused) == table)
            return true;
    }
    return options->table_count == 0;
}

static bool save_host(void *store, const struct host_state *state, struct error *err)
{
    return store_save_host(store, state, err);
}

static void restore_host(void *net, const struct host_state *state)
{
    net_restore_host(net, state);
}

static bool open_layers(struct job_run *run, struct error *err)
{
    struct context *context = &run->context;
    const struct pawl_options *options = context->options;
    const char *database = run_database(run->job, options);

    context->store =
        store_open(&(struct store_options){database, run->job, &context->log, options->cancel,
                                           context->deadline, context->preview != NULL},
                   err);
    if (!context->store || !store_load_cursor_file(context->store, err))
        return false;
    context->net = net_new(
        &(struct net_options){
            .log = &context->net_log,
            .secrets = context->secrets,
            .cancel = options->cancel,
            .deadline = context->deadline,
            .token_file = token_file_of(database, &run->arena),
            .save_host = save_host,
            .context = context->store,
        },
        err);
    return context->net && store_load_hosts(context->store, restore_host, context->net, err);
}

/* Someone who names tables, all of which have had their turn, wants them collected all the same. */
static bool find_turns(struct job_run *run, struct error *err)
{
    const struct pawl_options *options = run->context.options;
    bool all_had = true;

    for (size_t i = 0; i < run->job->table_count; i++) {
        const struct table *table = &run->job->tables[i];

        if (!store_has_had_turn(run->context.store, table, options->full, &run->had_turn[i],
                                &run->counts[i], err))
            return false;
        all_had &= run->had_turn[i] || !run_includes(run->job, options, table);
    }
    if (all_had && options->table_count > 0)
        memset(run->had_turn, 0, run->job->table_count * sizeof(*run->had_turn));
    return true;
}

/* In the ledger, --full outlasts a run that does not get to every table. */
static bool owe_full_rounds(struct job_run *run, struct error *err)
{
    const struct pawl_options *options = run->context.options;

    for (size_t i = 0; options->full && i < run->job->table_count; i++) {
        const struct table *table = &run->job->tables[i];

        if (run_includes(run->job, options, table) && !run->had_turn[i] &&
            !store_owe_repair(run->context.store, table, err))
            return false;
    }
    run->series->full_is_owed = true;
    return true;
}

/* A child table waits for its paused parent. Otherwise it would be promoted from an old list of
 * items, and then skipped by the next run. */
static bool check_parent(const struct job_run *run, const struct table *table, struct error *err)
{
    const struct for_each *for_each = table->for_each;

    for (size_t i = 0; for_each && for_each->table && i < run->job->table_count; i++) {
        if (run->statuses[i] == PAWL_PAUSED &&
            strcasecmp(run->job->tables[i].name, for_each->table) == 0)
            return error_set(err, PAWL_PAUSED, "waiting for the table %s", for_each->table);
    }
    return true;
}

static const char *outcome_of(enum pawl_status status)
{
    if (status == PAWL_OK)
        return "done";
    return status == PAWL_PAUSED ? "paused" : "failed";
}

static bool outranks(enum pawl_status status, enum pawl_status other)
{
    return status != PAWL_OK && (other == PAWL_OK || (other == PAWL_PAUSED && status != other));
}

static void keep_worse(struct error *kept, const struct error *other)
{
    if (outranks(other->status, kept->status))
        *kept = *other;
}

static void warn_of_records(struct table_run *run)
{
    if (run->counts.rejected > 0)
        table_run_warn(run, "%lld of the records were bad, and are in _pawl_rejects",
                       (long long)run->counts.rejected);
    if (page_found_secret(run->stored))
        table_run_warn(run, "some records held one of the job's secrets; its placeholder is "
                            "stored instead");
}

/* Leaves problem's status PAWL_OK if the table was promoted, with nothing left out. */
static void attempt_table(struct table_run *run, struct error *problem)
{
    struct context *context = run->context;
    struct error later = {0};

    if (!store_begin_run(context->store, run->table, &run->id, problem))
        return;
    if (collect_table(run, problem))
        problem->status = PAWL_OK;
    if (run->stored) {
        warn_of_records(run);

        /* Whatever stopped the table, it matters more if its pages could not be saved. */
        if (!round_close(TAKE(run->stored), &later))
            *problem = later;
    }
    context_clean_error(context, problem);
    if (!store_end_run(context->store, run->id,
                       (struct run_end){table_run_counts(run), outcome_of(problem->status),
                                        problem->status == PAWL_OK ? NULL : problem,
                                        run->warnings.first.data},
                       &later))
        keep_worse(problem, &later);
}

static void run_table(struct job_run *run, size_t index)
{
    struct context *context = &run->context;
    const struct table *table = &run->job->tables[index];
    void **was_promoted =
        lookup_slot(&run->series->promoted, text_of(table->name), &run->series->arena);
    AUTO(table_run_done) struct table_run part;
    struct error problem = {0};

    table_run_init(&part, context, table);
    part.may_shrink = context->options->allow_shrink && !*was_promoted;
    part.counts.rows = run->counts[index].rows;
    part.counts.owed = run->counts[index].owed;
    if (!run->had_turn[index] && context_may_go_on(context, &problem) &&
        check_parent(run, table, &problem))
        attempt_table(&part, &problem);
    if (part.promoted)
        *was_promoted = run->series;
    context_clean_error(context, &problem);
    run->statuses[index] = problem.status;
    context_emit(context,
                 (struct pawl_event){
                     .type = PAWL_EVENT_TABLE,
                     .message = problem.status == PAWL_OK ? NULL : problem.message,
                     .counts = table_run_counts(&part),
                     .status = problem.status,
                     .outcome = run->had_turn[index] ? "skipped" : outcome_of(problem.status),
                 });
    error_prepend(&problem, "%s", table->name);
    keep_worse(&run->result, &problem);
}

/* While runs keep spending their budget, finished tables stay skipped, or the last might never get
 * a turn. One table's long wait, though, must not hold up the others for more than a run. */
static bool stop_skipping(struct job_run *run, bool paused, struct error *err)
{
    const struct pawl_job *job = run->job;
    struct error spent;

    if (paused && !context_may_go_on(&run->context, &spent))
        return true;
    for (size_t i = 0; i < job->table_count; i++) {
        if (run_includes(job, run->context.options, &job->tables[i]) &&
            (!paused || run->had_turn[i]) &&
            !store_forget_turn(run->context.store, &job->tables[i], err))
            return false;
    }
    return true;
}

static bool run_tables(struct job_run *run, struct error *err)
{
    const struct pawl_job *job = run->job;
    const struct pawl_options *options = run->context.options;
    bool paused = false;

    run->statuses = ARENA_NEW(&run->arena, enum pawl_status, job->table_count);
    run->had_turn = ARENA_NEW(&run->arena, bool, job->table_count);
    run->counts = ARENA_NEW(&run->arena, struct pawl_counts, job->table_count);
    if (!run_check_tables(job, options, err) || !open_layers(run, err) || !find_turns(run, err) ||
        !owe_full_rounds(run, err))
        return false;
    for (size_t i = 0; i < job->table_count; i++) {
        if (run_includes(job, options, &job->tables[i]))
            run_table(run, i);
        paused |= run->statuses[i] == PAWL_PAUSED;
    }
    return stop_skipping(run, paused, err);
}

static enum pawl_status report(const struct error *result, struct pawl_error *error)
{
    AUTO(buffer_done) struct buffer line = {0};

    if (result->status != PAWL_OK)
        buffer_add_printable(&line, text_of(result->message));
    if (error) {
        error->status = result->status;
        snprintf(error->message, sizeof(error->message), "%.*s",
                 TEXT_ARGS(text_head(buffer_text(&line), sizeof(error->message) - 1)));
    }
    return result->status;
}

static enum pawl_status run_job(const struct pawl_job *job, const struct pawl_options *options,
                                const struct preview *preview, struct run_series *series,
                                struct pawl_error *error)
{
    AUTO(run_series_done) struct run_series alone = {0};
    AUTO(job_run_done) struct job_run run = {.job = job, .series = series ? series : &alone};
    struct error err = {0};

    context_init(&run.context, options);
    run.context.preview = preview;

    /* One table's saved link may hold another's. */
    for (size_t i = 0; i < job->table_count; i++)
        guesses_register(&job->tables[i].request, run.context.secrets);
    if (!run_tables(&run, &err)) {
        context_clean_error(&run.context, &err);
        keep_worse(&run.result, &err);
    }
    return report(&run.result, error);
}

enum pawl_status run_locked(const struct pawl_job *job, const struct pawl_options *options,
                            struct run_series *series, struct pawl_error *error)
{
    return run_job(job, options, NULL, series, error);
}

enum pawl_status pawl_run(const struct pawl_job *job, const struct pawl_options *options,
                          struct pawl_error *error)
{
    static const struct pawl_options defaults = {0};
    struct error err = {0};

    descriptors_fill_standard();
    options = options ? options : &defaults;
    if (!run_check_tables(job, options, &err))
        return report(&err, error);

    AUTO(store_unlock_at) struct store_lock *lock = store_lock(run_database(job, options), &err);

    return lock ? run_locked(job, options, NULL, error) : report(&err, error);
}

static bool uses_refresh_token(const struct pawl_job *job)
{
    for (size_t i = 0; i < job->table_count; i++) {
        if (job->tables[i].transport.auth && job->tables[i].transport.auth->refresh_token)
            return true;
    }
    return false;
}

enum pawl_status run_preview(const struct pawl_job *job, const struct pawl_options *options,
                             const struct preview *preview, struct pawl_error *error)
{
    struct error err = {0};

    /* Two processes that spend one rotating token would lock each other out. */
    bool exclusive = uses_refresh_token(job);
    AUTO(store_unlock_at)
    struct store_lock *lock = exclusive ? store_lock(run_database(job, options), &err) : NULL;

    return exclusive && !lock ? report(&err, error) : run_job(job, options, preview, NULL, error);
}

bool run_reset(const struct pawl_job *job, const struct pawl_options *options, bool drop,
               struct error *err)
{
    const char *database = run_database(job, options);

    if (!run_check_tables(job, options, err))
        return false;

    AUTO(store_unlock_at) struct store_lock *lock = store_lock(database, err);
    AUTO(store_close_at)
    struct store *store =
        lock ? store_open(&(struct store_options){.path = database, .job = job}, err) : NULL;

    /* Resetting every table is also the way out of a cursor file that does not parse. */
    if (!store || (options->table_count > 0 && !store_load_cursor_file(store, err)))
        return false;
    for (size_t i = 0; i < job->table_count; i++) {
        if (run_includes(job, options, &job->tables[i]) &&
            !store_reset_table(store, &job->tables[i], drop, err))
            return false;
    }
    return store_reset_hosts(store, err);
}
