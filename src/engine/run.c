#include "engine/run.h"

#include "base/memory.h"
#include "engine/collect.h"

#include <stdio.h>
#include <strings.h>

/* A run over the job's tables. */
struct job_run {
    struct context context;
    const struct pawl_job *job;
    enum pawl_status *statuses; /* for each of the job's tables */
    bool *ahead;                /* promoted by the run before, which did not end */
    int64_t *rows;
    struct error result;
    struct arena arena;
};

static void job_run_done(struct job_run *run)
{
    context_done(&run->context);
    arena_done(&run->arena);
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

    context->store = store_open(&(struct store_options){database, run->job, &context->log,
                                                        options->cancel, context->preview != NULL},
                                err);
    if (!context->store || !store_load_cursor_file(context->store, err))
        return false;
    context->net = net_new(
        &(struct net_options){
            .log = &context->log,
            .secrets = context->secrets,
            .cancel = options->cancel,
            .deadline = context->deadline,
            .token_file = arena_printf(&run->arena, "%s.tokens.json", database),
            .save_host = save_host,
            .context = context->store,
        },
        err);
    return context->net && store_load_hosts(context->store, restore_host, context->net, err);
}

/* Someone who names tables, all of which are ahead, wants them collected all the same. */
static bool find_tables_ahead(struct job_run *run, struct error *err)
{
    const struct pawl_options *options = run->context.options;
    bool all_ahead = true;

    for (size_t i = 0; i < run->job->table_count; i++) {
        const struct table *table = &run->job->tables[i];

        if (!store_is_ahead(run->context.store, table, options->full, &run->ahead[i], &run->rows[i],
                            err))
            return false;
        all_ahead &= run->ahead[i] || !run_includes(run->job, options, table);
    }
    if (all_ahead && options->table_count > 0)
        memset(run->ahead, 0, run->job->table_count * sizeof(*run->ahead));
    return true;
}

/* Its items would be missing or old, and the next run is going to skip it once it is promoted. */
static bool check_parent(const struct job_run *run, struct error *err)
{
    const struct for_each *for_each = run->context.table->for_each;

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

/* Leaves problem's status PAWL_OK if the table was promoted. */
static void attempt_table(struct job_run *run, struct error *problem)
{
    struct context *context = &run->context;
    struct error later = {0};

    if (!context_may_go_on(context, problem) || !check_parent(run, problem) ||
        !store_begin_run(context->store, context->table, problem))
        return;
    if (collect_table(context, problem))
        problem->status = PAWL_OK;

    /* Whatever stopped the table, it matters more if its pages could not be saved. */
    if (!store_close_table(context->store, &later))
        *problem = later;
    context_clean_error(context, problem);
    if (!store_end_run(context->store, context_counts(context), outcome_of(problem->status),
                       problem->status == PAWL_OK ? NULL : problem, &later))
        keep_worse(problem, &later);
}

static void run_table(struct job_run *run, size_t index)
{
    struct context *context = &run->context;
    struct error problem = {0};

    context_enter(context, &run->job->tables[index]);
    context->counts.rows = run->rows[index];
    if (!run->ahead[index])
        attempt_table(run, &problem);
    context_clean_error(context, &problem);
    run->statuses[index] = problem.status;
    context_emit(context, (struct pawl_event){
                              .type = PAWL_EVENT_TABLE,
                              .message = problem.status == PAWL_OK ? NULL : problem.message,
                              .counts = context_counts(context),
                              .status = problem.status,
                              .outcome = run->ahead[index] ? "skipped" : outcome_of(problem.status),
                          });
    error_prepend(&problem, "%s", context->table->name);
    keep_worse(&run->result, &problem);
    context->table = NULL;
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
            (!paused || run->ahead[i]) &&
            !store_clear_ahead(run->context.store, &job->tables[i], err))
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
    run->ahead = ARENA_NEW(&run->arena, bool, job->table_count);
    run->rows = ARENA_NEW(&run->arena, int64_t, job->table_count);
    if (!run_check_tables(job, options, err) || !open_layers(run, err) ||
        !find_tables_ahead(run, err))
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
                                const struct preview *preview, struct pawl_error *error)
{
    AUTO(job_run_done) struct job_run run = {.job = job};
    struct error err = {0};

    context_init(&run.context, options);
    run.context.preview = preview;
    if (!run_tables(&run, &err)) {
        context_clean_error(&run.context, &err);
        keep_worse(&run.result, &err);
    }
    return report(&run.result, error);
}

enum pawl_status run_locked(const struct pawl_job *job, const struct pawl_options *options,
                            struct pawl_error *error)
{
    return run_job(job, options, NULL, error);
}

enum pawl_status pawl_run(const struct pawl_job *job, const struct pawl_options *options,
                          struct pawl_error *error)
{
    static const struct pawl_options defaults = {0};
    struct error err = {0};

    options = options ? options : &defaults;
    if (!run_check_tables(job, options, &err))
        return report(&err, error);

    AUTO(store_unlock_at) struct store_lock *lock = store_lock(run_database(job, options), &err);

    return lock ? run_locked(job, options, error) : report(&err, error);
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

    return exclusive && !lock ? report(&err, error) : run_job(job, options, preview, error);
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
