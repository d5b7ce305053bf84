#include "init/paging_search.h"

enum { MAX_GUESSES = 30 };

static bool must_stop(const struct paging_search *search)
{
    return search->trouble.status != PAWL_OK || search->guesses >= MAX_GUESSES;
}

bool paging_search_is_over(const struct paging_search *search)
{
    return search->found || must_stop(search);
}

struct request paging_search_request(struct paging_search *search, const char *param,
                                     const struct value *value)
{
    struct value *params = value_new(&search->probe->arena, VALUE_OBJECT);

    value_put(&search->probe->arena, params, param, value);
    return (struct request){.extra_params = params};
}

struct request paging_search_request_at(struct paging_search *search, const char *param,
                                        int64_t position)
{
    return paging_search_request(search, param, value_integer(&search->probe->arena, position));
}

bool paging_search_get(struct paging_search *search, struct request request, struct sample *page)
{
    struct error err = {0};

    if (must_stop(search))
        return false;
    search->guesses++;
    sample_done(page);
    if (sample_fetch(search->probe, request, page, &err) && sample_read(search->probe, page, &err))
        return page->count > 0;
    if (err.status == PAWL_PAUSED || (err.status == PAWL_UNAVAILABLE && request.link))
        search->trouble = err;
    return false;
}

static double share_of(const struct paging_search *search, const char *key,
                       const struct sample *page)
{
    return (double)key_count_shared(key, search->first, page) /
           (double)MIN(page->count, SAMPLE_RECORDS);
}

double paging_search_ask(struct paging_search *search, struct request request)
{
    AUTO(sample_done) struct sample again = {0};

    if (search->found || !paging_search_get(search, request, search->second))
        return -1;

    /* Page one's keys with other contents: either the records change from one request to the
     * next, or the key only numbers the rows of a page. */
    if (share_of(search, search->key, search->second) >
            share_of(search, NULL, search->second) + 0.5 &&
        paging_search_get(search, (struct request){0}, &again) &&
        share_of(search, NULL, &again) > 0.5)
        search->key = NULL;
    return share_of(search, search->key, search->second);
}

bool paging_search_is_new(double shared)
{
    return shared >= 0 && shared <= 0.5;
}

void paging_search_choose(struct paging_search *search, const char *type, const char *next,
                          const char *param)
{
    struct arena *arena = &search->probe->arena;

    search->found = value_new(arena, VALUE_OBJECT);
    draft_put(arena, search->found, "type", type);
    draft_put(arena, search->found, "next", next);
    draft_put(arena, search->found, "param", param);
}

void paging_search_set(struct paging_search *search, const char *name, const struct value *value)
{
    value_put(&search->probe->arena, search->found, name, value);
}
