/* The status report for programs: JSON, and Prometheus's text format. */
#include "base/instant.h"
#include "base/json.h"
#include "cli/report.h"
#include "store/counts.h"

#include <math.h>
#include <stdio.h>

/* NULL is null. */
static void put(struct arena *arena, struct value *object, const char *name,
                const struct value *value)
{
    value_put(arena, object, name, value ? value : value_new(arena, VALUE_NULL));
}

static const struct value *string_of(struct arena *arena, const char *string)
{
    return string ? value_string(arena, text_of(string)) : NULL;
}

static const struct value *time_of(struct arena *arena, int64_t instant)
{
    char iso[INSTANT_ISO_SIZE];

    instant_iso(instant, iso);
    return string_of(arena, instant ? iso : NULL);
}

static const struct value *seconds_of(struct arena *arena, double seconds)
{
    return value_real(arena, round(seconds * 1000) / 1000);
}

static const struct value *describe_run(struct arena *arena, const struct run_record *run)
{
    struct value *object = value_new(arena, VALUE_OBJECT);

    put(arena, object, "started_at", time_of(arena, run->started_at));
    put(arena, object, "ended_at", time_of(arena, run->ended_at));
    put(arena, object, "outcome", string_of(arena, run->outcome));
    put(arena, object, "exit_code", run->ended_at ? value_integer(arena, run->exit_code) : NULL);
    for (size_t i = 0; i < COUNT_OF(COUNTS); i++)
        put(arena, object, COUNTS[i].name, value_integer(arena, counts_get(&run->counts, i)));
    put(arena, object, "error", string_of(arena, run->error));
    put(arena, object, "warning", string_of(arena, run->warning));
    return object;
}

static const struct value *describe_round(struct arena *arena, const struct table_status *table)
{
    struct value *object = value_new(arena, VALUE_OBJECT);
    int64_t total = table->unfinished.total;

    put(arena, object, "started_at", time_of(arena, table->unfinished.started_at));
    put(arena, object, "staged", value_integer(arena, table->unfinished.staged));
    put(arena, object, "total", total >= 0 ? value_integer(arena, total) : NULL);
    put(arena, object, "walks", value_integer(arena, table->unfinished.walks));
    put(arena, object, "walks_ended", value_integer(arena, table->unfinished.walks_ended));
    return object;
}

static const struct value *describe_debts(struct arena *arena, const struct table_status *table)
{
    struct value *object = value_new(arena, VALUE_OBJECT);
    struct value *items = value_new(arena, VALUE_ARRAY);

    for (const struct debt *debt = table->debts; debt < table->debts + table->debt_count; debt++) {
        struct value *item = value_new(arena, VALUE_OBJECT);

        put(arena, item, "item", string_of(arena, debt->item));
        put(arena, item, "window_from",
            string_of(arena, debt->window_to ? debt->window_from : NULL));
        put(arena, item, "window_to", string_of(arena, debt->window_to));
        put(arena, item, "reason", string_of(arena, DEBT_WORDS[debt->reason]));
        put(arena, item, "since", time_of(arena, debt->since));
        put(arena, item, "rounds", value_integer(arena, debt->rounds));
        put(arena, item, "error", string_of(arena, debt->error));
        put(arena, items, NULL, item);
    }
    put(arena, object, "count", value_integer(arena, table->owed));
    put(arena, object, "items", items);
    return object;
}

static const struct value *describe_table(struct arena *arena, const struct report *report,
                                          const struct table_status *table)
{
    struct value *object = value_new(arena, VALUE_OBJECT);
    struct value *runs = value_new(arena, VALUE_ARRAY);
    struct value *children = value_new(arena, VALUE_OBJECT);

    for (size_t i = 0; i < table->child_count; i++) {
        struct value *child = value_new(arena, VALUE_OBJECT);

        put(arena, child, "rows", value_integer(arena, table->children[i].rows));
        put(arena, children, table->children[i].name, child);
    }
    for (size_t i = 0; i < table->run_count; i++)
        put(arena, runs, NULL, describe_run(arena, &table->runs[i]));
    put(arena, object, "state", string_of(arena, report_state(table)));
    put(arena, object, "rows", value_integer(arena, table->rows));
    if (children->child)
        put(arena, object, "children", children);
    put(arena, object, "round", value_integer(arena, table->round));
    put(arena, object, "collected_at", time_of(arena, table->collected_at));
    put(arena, object, "age_seconds",
        table->collected_at ? seconds_of(arena, report_age(report, table->collected_at)) : NULL);
    put(arena, object, "since", report_since(table, arena));
    put(arena, object, "owed", describe_debts(arena, table));
    put(arena, object, "unfinished",
        table->unfinished.started_at ? describe_round(arena, table) : NULL);
    put(arena, object, "last_failure",
        table->last_failure.outcome ? describe_run(arena, &table->last_failure) : NULL);
    put(arena, object, "runs", runs);
    return object;
}

static const struct value *describe_wait(struct arena *arena, const struct host_state *wait)
{
    struct value *object = value_new(arena, VALUE_OBJECT);

    put(arena, object, "origin", string_of(arena, wait->origin));
    put(arena, object, "until", time_of(arena, report_wait_end(wait)));
    put(arena, object, "reason",
        string_of(arena, wait->wait_until >= wait->open_until ? "server" : "breaker"));
    return object;
}

void report_print_json(const struct report *report)
{
    AUTO(arena_done) struct arena arena = {0};
    struct value *root = value_new(&arena, VALUE_OBJECT);
    struct value *tables = value_new(&arena, VALUE_OBJECT);
    struct value *waits = value_new(&arena, VALUE_ARRAY);

    for (size_t i = 0; i < report->table_count; i++)
        put(&arena, tables, report->tables[i].name,
            describe_table(&arena, report, &report->tables[i]));
    for (size_t i = 0; i < report->wait_count; i++)
        put(&arena, waits, NULL, describe_wait(&arena, &report->waits[i]));
    put(&arena, root, "database", string_of(&arena, report->database));
    put(&arena, root, "locked", value_new(&arena, report->locked ? VALUE_TRUE : VALUE_FALSE));
    put(&arena, root, "tables", tables);
    put(&arena, root, "waits", waits);
    puts(json_print(&arena, root).data);
}

static void print_label(const char *name, const char *value)
{
    printf("%s=\"", name);
    for (; *value; value++) {
        if (strchr("\\\"\n", *value))
            putchar('\\');
        putchar(*value == '\n' ? 'n' : *value);
    }
    putchar('"');
}

static void print_heading(const char *metric, const char *help)
{
    printf("# HELP pawl_%s %s\n# TYPE pawl_%s gauge\n", metric, help, metric);
}

/* The label is not "job", which Prometheus keeps for itself. */
static void print_sample(const struct report *report, const char *metric, const char *label,
                         const char *subject, double value)
{
    printf("pawl_%s{", metric);
    print_label("database", basename(report->database));
    putchar(',');
    print_label(label, subject);
    printf("} %.15g\n", value);
}

static const char *const TABLE_METRICS[][2] = {
    {"rows", "Rows in the table."},
    {"last_success_timestamp_seconds",
     "When the oldest of the data was collected; 0 if there is none."},
    {"owed", "Items whose work is not done."},
    {"running", "Whether a run is collecting the table."},
    {"unfinished", "Whether a round is unfinished."},
    {"staged_rows", "Records that the unfinished round has saved."},
    {"last_run_failed", "Whether the last run that is over failed or was killed."},
    {"last_run_exit_code", "Its exit code for this table."},
    {"last_run_duration_seconds", "How long it took."},
};

/* A run that is under way has no result yet. */
static const struct run_record *last_run_over(const struct table_status *table)
{
    static const struct run_record none = {.outcome = "new"};
    size_t index = strcmp(report_state(table), "running") == 0;

    return index < table->run_count ? &table->runs[index] : &none;
}

/* which counts through TABLE_METRICS, and on through COUNTS. */
static double measure(const struct table_status *table, size_t which)
{
    const struct run_record *run = last_run_over(table);
    const double values[COUNT_OF(TABLE_METRICS)] = {
        (double)table->rows,
        (double)table->collected_at / INSTANT_SECOND,
        (double)table->owed,
        strcmp(report_state(table), "running") == 0,
        table->unfinished.started_at != 0,
        (double)table->unfinished.staged,
        strcmp(run->outcome, "failed") == 0 || strcmp(run->outcome, "killed") == 0,
        (double)run->exit_code,
        report_duration(run),
    };

    return which < COUNT_OF(values) ? values[which]
                                    : (double)counts_get(&run->counts, which - COUNT_OF(values));
}

static void print_metric(const struct report *report, const char *metric, const char *help,
                         size_t which)
{
    print_heading(metric, help);
    for (size_t i = 0; i < report->table_count; i++) {
        const struct table_status *table = &report->tables[i];

        print_sample(report, metric, "table", table->name, measure(table, which));

        /* All else is about rounds and runs, which a child shares with its table. */
        for (size_t j = 0; strcmp(metric, "rows") == 0 && j < table->child_count; j++)
            print_sample(report, metric, "table", table->children[j].name,
                         (double)table->children[j].rows);
    }
}

void report_print_prometheus(const struct report *report)
{
    static const char wait_metric[] = "wait_until_timestamp_seconds";
    AUTO(arena_done) struct arena arena = {0};

    for (size_t i = 0; i < COUNT_OF(TABLE_METRICS); i++)
        print_metric(report, TABLE_METRICS[i][0], TABLE_METRICS[i][1], i);
    for (size_t i = 0; i < COUNT_OF(COUNTS); i++)
        print_metric(report, arena_printf(&arena, "last_run_%s", COUNTS[i].name),
                     arena_printf(&arena, "The last run's count: %s.", COUNTS[i].name),
                     COUNT_OF(TABLE_METRICS) + i);
    print_heading(wait_metric, "When a host that is being left alone may be asked again.");
    for (size_t i = 0; i < report->wait_count; i++)
        print_sample(report, wait_metric, "origin", report->waits[i].origin,
                     (double)report_wait_end(&report->waits[i]) / INSTANT_SECOND);
}
