/* What pawl status found, and its three forms on stdout. */
#pragma once

#include "store/read/reader.h"

struct report {
    const char *job, *database; /* their paths */
    bool exists;                /* the database */
    bool locked;                /* by a run */
    int64_t now;
    const struct table_status *tables;
    size_t table_count;
    const struct host_state *waits;
    size_t wait_count;
};

/* Seconds from an instant to the report. */
double report_age(const struct report *report, int64_t instant);

/* How long a run took; 0 unless it has ended. */
double report_duration(const struct run_record *run);

/* One word: new, running, done, paused, failed or killed. */
const char *report_state(const struct table_status *table);

/* The table's watermark or resume_from value; NULL if it has none. */
const struct value *report_since(const struct table_status *table, struct arena *arena);

/* When a host may be asked again, as an instant. */
int64_t report_wait_end(const struct host_state *wait);

void report_print_text(const struct report *report);
void report_print_json(const struct report *report);
void report_print_prometheus(const struct report *report);
