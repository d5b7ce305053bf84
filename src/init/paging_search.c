#include "init/paging_search.h"

enum { MAX_GUESSES = 30 };

static bool must_stop(const struct hunt *hunt)
{
    return hunt->trouble.status != PAWL_OK || hunt->guesses >= MAX_GUESSES;
}

bool hunt_is_over(const struct hunt *hunt)
{
    return hunt->found || must_stop(hunt);
}

struct request hunt_request(struct hunt *hunt, const char *param, const struct value *value)
{
    struct value *params = value_new(&hunt->probe->arena, VALUE_OBJECT);

    value_put(&hunt->probe->arena, params, param, value);
    return (struct request){.extra_params = params};
}

struct request hunt_request_at(struct hunt *hunt, const char *param, int64_t position)
{
    return hunt_request(hunt, param, value_integer(&hunt->probe->arena, position));
}

bool hunt_get(struct hunt *hunt, struct request request, struct sample *page)
{
    struct error err = {0};

    if (must_stop(hunt))
        return false;
    hunt->guesses++;
    sample_done(page);
    if (sample_fetch(hunt->probe, request, page, &err) && sample_read(hunt->probe, page, &err))
        return page->count > 0;
    if (err.status == PAWL_PAUSED || (err.status == PAWL_UNAVAILABLE && request.link))
        hunt->trouble = err;
    return false;
}

static double share_of(const struct hunt *hunt, const char *key, const struct sample *page)
{
    return (double)key_count_shared(key, hunt->first, page) /
           (double)MIN(page->count, SAMPLE_RECORDS);
}

double hunt_ask(struct hunt *hunt, struct request request)
{
    AUTO(sample_done) struct sample again = {0};

    if (hunt->found || !hunt_get(hunt, request, hunt->second))
        return -1;

    /* Page one's keys with other contents: either the records change from one request to the
     * next, or the key only numbers the rows of a page. */
    if (share_of(hunt, hunt->key, hunt->second) > share_of(hunt, NULL, hunt->second) + 0.5 &&
        hunt_get(hunt, (struct request){0}, &again) && share_of(hunt, NULL, &again) > 0.5)
        hunt->key = NULL;
    return share_of(hunt, hunt->key, hunt->second);
}

bool hunt_is_new(double shared)
{
    return shared >= 0 && shared <= 0.5;
}

void hunt_settle(struct hunt *hunt, const char *type, const char *next, const char *param)
{
    struct arena *arena = &hunt->probe->arena;

    hunt->found = value_new(arena, VALUE_OBJECT);
    draft_put(arena, hunt->found, "type", type);
    draft_put(arena, hunt->found, "next", next);
    draft_put(arena, hunt->found, "param", param);
}

void hunt_set(struct hunt *hunt, const char *name, const struct value *value)
{
    value_put(&hunt->probe->arena, hunt->found, name, value);
}
