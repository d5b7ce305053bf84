/* The counts of a run, by the names that they have in _pawl_runs, in JSON and in metrics. */
#pragma once

#include "base/common.h"

#include <pawl/pawl.h>

/* clang-format off */
#define RUN_COUNTS(X) \
    X(pages) X(records) X(requests) X(retries) X(inserted) X(updated) X(unchanged) X(deleted) \
    X(rejected) X(skipped) X(warnings) X(conflicts) X(held) X(owed)
/* clang-format on */

#define RUN_COUNT_NAME(name) {#name, offsetof(struct pawl_counts, name)},

static const struct {
    const char *name;
    size_t offset;
} COUNTS[] = {RUN_COUNTS(RUN_COUNT_NAME)};

/* The count that COUNTS[which] names. */
static inline int64_t counts_get(const struct pawl_counts *counts, size_t which)
{
    return *(const int64_t *)((const char *)counts + COUNTS[which].offset);
}
