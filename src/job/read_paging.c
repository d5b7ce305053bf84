/* How one page leads to the next. */
#include "job/sections.h"

static bool read_start(struct loader *loader, const struct value *value, void *field)
{
    struct paging *paging = field;

    if (paging->type == PAGING_CURSOR)
        return read_template(loader, value, &paging->start);
    return (value_to_integer(value, &paging->first) && paging->first >= 0 &&
            paging->first <= INT64_MAX / 2) ||
           loader_fail(loader, value, "must be a whole number from 0 up");
}

static bool read_keep(struct loader *loader, const struct value *value, void *field)
{
    struct names *keep = ARENA_NEW(loader->arena, struct names, 1);

    *(const struct names **)field = keep;
    return read_names(loader, value, keep);
}

#define PAGING(member) offsetof(struct paging, member)
#define COUNTED (FLAG(PAGING_PAGE) | FLAG(PAGING_OFFSET))
#define CURSOR FLAG(PAGING_CURSOR)

static const char *const types[] = {"link", "cursor", "page", "offset", "none", NULL};

static const struct setting members[] = {
    {"type", PAGING(type), .choices = types},
    {"next", PAGING(next), read_selector, .only = FLAG(PAGING_LINK) | CURSOR},
    {"param", PAGING(param), read_string, .only = CURSOR | COUNTED},
    {"start", 0, read_start, .only = CURSOR | COUNTED},
    {"add", PAGING(add), read_int64, .only = CURSOR},
    {"spread", PAGING(spread), read_bool, .only = CURSOR},
    {"keep", PAGING(keep), read_keep, .only = CURSOR},
    {"replayable", PAGING(replayable), read_bool, .only = CURSOR},
    {"pages", PAGING(pages), read_selector, .only = FLAG(PAGING_PAGE)},
    {"more", PAGING(more), .read = read_condition},
    {"until_empty", PAGING(until_empty), .read = read_bool},
    {"total", PAGING(total), .read = read_selector},
    {0},
};

static bool read_paginate(struct loader *loader, const struct value *value, void *field)
{
    struct paging *paging = field;

    paging->given = true;
    if (value->type == VALUE_OBJECT ? !read_typed_object(loader, value, members, paging)
                                    : !read_choice(loader, value, types, (int *)&paging->type))
        return false;
    if (paging->type == PAGING_PAGE && !setting_given(value, "start"))
        paging->first = 1;
    return true;
}

const struct setting paging_settings[] = {
    {"paginate", offsetof(struct table, paging), .read = read_paginate, .members = members},
    {0},
};

static bool sends_cursor(const struct table *table)
{
    return table->paging.param || table->paging.spread ||
           (table_request_uses(table) & PLACEHOLDER_CURSOR);
}

bool finish_paging(struct loader *loader, const struct table *table)
{
    const struct paging *paging = &table->paging;
    const struct value *value = setting_given(loader->merged, "paginate");

    if (paging->type == PAGING_CURSOR && !paging->next)
        return loader_fail(loader, value,
                           "cursor paging needs \"next\": where the next cursor is in the reply, "
                           "such as \"$.next_cursor\"");
    if (paging->spread && (paging->param || paging->add != 0))
        return loader_fail(loader, value,
                           "\"spread\" takes an object of parameters, so it goes with neither "
                           "\"param\" nor \"add\"");
    if ((FLAG(paging->type) & (CURSOR | COUNTED)) && !sends_cursor(table))
        return loader_fail(loader, value,
                           "nothing sends the %s; name its query parameter in \"param\", %sor put "
                           "{{cursor}} in the request",
                           types[paging->type],
                           paging->type == PAGING_CURSOR ? "set \"spread\", " : "");
    return true;
}
