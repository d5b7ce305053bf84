/* What the tests of this layer share. Each test runs in its own process, with its own arena. */
#pragma once

#include "base/json.h"
#include "job/job.h"
#include "unit.h"

static struct arena arena;
static struct error err;

/* JSON with ` for ", which is easier to read inside C. */
static inline struct text requoted(const char *json)
{
    struct text copy = arena_copy(&arena, text_of(json));

    for (char *at = (char *)copy.data; (at = strchr(at, '`'));)
        *at = '"';
    return copy;
}

static inline const struct value *parsed(const char *json, int levels)
{
    const struct value *value = json_parse(&arena, requoted(json), levels, &err);

    ck_assert_msg(value, "%s: %s", json, err.message);
    return value;
}

static inline void assert_json(const struct value *value, const char *expected)
{
    const char *actual = value ? json_print(&arena, value).data : "absent";
    const char *wanted = requoted(expected).data;

    ck_assert_str_eq(actual, wanted);
}

static inline struct pawl_job *loaded(const char *path, const char *json)
{
    struct pawl_job *job = job_parse(path, requoted(json), &err);

    ck_assert_msg(job, "%s: %s", json, err.message);
    return job;
}

/* The same numbers on every run. */
static inline uint64_t random_below(uint64_t limit)
{
    static uint64_t draws;

    return text_hash(TEXT("seed"), draws++) % limit;
}

/* A string of count pieces, which are drawn from a list that ends in NULL. */
static inline const char *random_text(const char *const *pieces, uint64_t count)
{
    size_t choices = 1;
    const char *text = "";

    while (pieces[choices])
        choices++;
    while (count-- > 0)
        text = arena_printf(&arena, "%s%s", text, pieces[random_below(choices)]);
    return text;
}
