/* Tries the usual names of page numbers and offsets, and finds what they count from. */
#include "base/number.h"
#include "init/paging_search.h"
#include "net/query.h"

enum { LARGEST_PAGE = 10000 };

/* In the order that they are tried. With no sign of more pages, only the first two are. */
static const char *const PAGES[] = {"page", "_page", "pageNumber", "page_number", "p", NULL};
static const char *const OFFSETS[] = {"offset",  "_start", "start", "skip",
                                      "startAt", "$skip",  NULL};

static double ask_at(struct hunt *hunt, const char *param, int64_t position)
{
    return hunt_ask(hunt, hunt_request_at(hunt, param, position));
}

/* The number that the URL gives the parameter, or else -1. */
static int64_t given_number(struct hunt *hunt, const char *param)
{
    struct query query = query_parse(&hunt->probe->arena, hunt->probe->url);
    int64_t number = -1;

    for (const struct pair *pair = query.first; pair; pair = pair->next) {
        const char *equals = memchr(pair->text.data, '=', pair->text.length);

        if (equals && strcmp(pair->name, param) == 0 &&
            number_integer(text_after(pair->text, (size_t)(equals + 1 - pair->text.data)), &number))
            return MIN(number, INT32_MAX);
    }
    return -1;
}

static void settle_on_pages(struct hunt *hunt, const char *param, int64_t start)
{
    hunt_settle(hunt, "page", NULL, param);
    hunt_set(hunt, "start", start == 1 ? NULL : value_integer(&hunt->probe->arena, start));
}

/* Numbers start at 0 or 1, so the first page's own number has to be proved too. */
static void try_page(struct hunt *hunt, const char *param)
{
    int64_t start = given_number(hunt, param);

    /* Whoever wrote page=1 meant the first page, which may be the one before it. */
    if (start == 1 && ask_at(hunt, param, 0) == 0) {
        settle_on_pages(hunt, param, 0);
        return;
    }
    if (start < 0) {
        double shared = ask_at(hunt, param, 1);

        start = !hunt_is_new(shared);
        if (shared < 0 || (start == 0 && ask_at(hunt, param, 0) <= 0.5))
            return;
    }
    if (hunt_is_new(ask_at(hunt, param, start + 1)))
        settle_on_pages(hunt, param, start);
}

static void try_offset(struct hunt *hunt, const char *param)
{
    int64_t start = MAX(given_number(hunt, param), 0);
    int64_t size = hunt->first->count;
    double overlap = ask_at(hunt, param, start + size);

    if (!hunt_is_new(overlap))
        return;
    if (size > 1) {
        double after_one = ask_at(hunt, param, start + 1);

        /* Where 1 gives page one again and page two began a record early, they count from 1. */
        start += start == 0 && after_one == 1 && overlap > 0;

        /* Moving by one record must overlap page one, or else it counts something larger. */
        if (after_one <= 0 || !hunt_is_new(ask_at(hunt, param, start + size)))
            return;
    }
    hunt_settle(hunt, "offset", NULL, param);
    hunt_set(hunt, "start", start == 0 ? NULL : value_integer(&hunt->probe->arena, start));
}

void numbering_try(struct hunt *hunt)
{
    const struct {
        const char *const *params;
        void (*try)(struct hunt *hunt, const char *param);
    } kinds[] = {{PAGES, try_page}, {OFFSETS, try_offset}};
    bool may_be_paged =
        !hunt->probe->draft.format && hunt->first->count > 1 && hunt->first->count <= LARGEST_PAGE;

    for (int given = 1; given >= 0; given--) {
        for (size_t k = 0; k < COUNT_OF(kinds); k++) {
            for (size_t i = 0; kinds[k].params[i]; i++) {
                const char *param = kinds[k].params[i];

                if (given == (given_number(hunt, param) >= 0) &&
                    (given || hunt->shows_more || (may_be_paged && i < 2)))
                    kinds[k].try(hunt, param);
            }
        }
    }
}

bool numbering_starts_midway(struct hunt *hunt)
{
    bool midway = false;

    for (size_t i = 0; PAGES[i]; i++)
        midway |= given_number(hunt, PAGES[i]) > 1;
    for (size_t i = 0; OFFSETS[i]; i++)
        midway |= given_number(hunt, OFFSETS[i]) > 0;
    return midway;
}
