/* Tries the usual names of page numbers and offsets, and finds what they count from. */
#include "base/number.h"
#include "init/paging_search.h"
#include "net/query.h"

enum { LARGEST_PAGE = 10000 };

/* In the order that they are tried. With no hint of more pages, only the first two are. */
static const char *const PAGES[] = {"page", "_page", "pageNumber", "page_number", "p", NULL};
static const char *const OFFSETS[] = {"offset",  "_start", "start", "skip",
                                      "startAt", "$skip",  NULL};

static double ask_at(struct paging_search *search, const char *param, int64_t position)
{
    return paging_search_ask(search, paging_search_request_at(search, param, position));
}

/* The number that the URL gives the parameter, or else -1. */
static int64_t given_number(struct paging_search *search, const char *param)
{
    struct query query = query_parse(&search->probe->arena, search->probe->url);
    int64_t number = -1;

    for (const struct pair *pair = query.first; pair; pair = pair->next) {
        const char *equals = memchr(pair->text.data, '=', pair->text.length);

        if (equals && strcmp(pair->name, param) == 0 &&
            number_integer(text_after(pair->text, (size_t)(equals + 1 - pair->text.data)), &number))
            return MIN(number, INT32_MAX);
    }
    return -1;
}

static void choose_pages(struct paging_search *search, const char *param, int64_t start)
{
    paging_search_choose(search, "page", NULL, param);
    paging_search_set(search, "start",
                      start == 1 ? NULL : value_integer(&search->probe->arena, start));
}

/* Numbers start at 0 or 1, so the first page's own number has to be proved too. */
static void try_page(struct paging_search *search, const char *param)
{
    int64_t start = given_number(search, param);

    /* Whoever wrote page=1 meant the first page, which may be the one before it. */
    if (start == 1 && ask_at(search, param, 0) == 0) {
        choose_pages(search, param, 0);
        return;
    }
    if (start < 0) {
        double shared = ask_at(search, param, 1);

        start = !paging_search_is_new(shared);
        if (shared < 0 || (start == 0 && ask_at(search, param, 0) <= 0.5))
            return;
    }
    if (paging_search_is_new(ask_at(search, param, start + 1)))
        choose_pages(search, param, start);
}

static void try_offset(struct paging_search *search, const char *param)
{
    int64_t start = MAX(given_number(search, param), 0);
    int64_t size = search->first->count;
    double overlap = ask_at(search, param, start + size);

    if (!paging_search_is_new(overlap))
        return;
    if (size > 1) {
        double after_one = ask_at(search, param, start + 1);

        /* Where 1 gives page one again and page two began a record early, they count from 1. */
        start += start == 0 && after_one == 1 && overlap > 0;

        /* An offset of one must overlap page one, or else the parameter counts pages, not records.
         */
        if (after_one <= 0 || !paging_search_is_new(ask_at(search, param, start + size)))
            return;
    }
    paging_search_choose(search, "offset", NULL, param);
    paging_search_set(search, "start",
                      start == 0 ? NULL : value_integer(&search->probe->arena, start));
}

void numbering_try(struct paging_search *search)
{
    const struct {
        const char *const *params;
        void (*try)(struct paging_search *search, const char *param);
    } kinds[] = {{PAGES, try_page}, {OFFSETS, try_offset}};
    bool may_be_paged = !search->probe->draft.format && search->first->count > 1 &&
                        search->first->count <= LARGEST_PAGE;

    for (int given = 1; given >= 0; given--) {
        for (size_t k = 0; k < COUNT_OF(kinds); k++) {
            for (size_t i = 0; kinds[k].params[i]; i++) {
                const char *param = kinds[k].params[i];

                if (given == (given_number(search, param) >= 0) &&
                    (given || search->shows_more || (may_be_paged && i < 2)))
                    kinds[k].try(search, param);
            }
        }
    }
}

bool numbering_starts_midway(struct paging_search *search)
{
    bool midway = false;

    for (size_t i = 0; PAGES[i]; i++)
        midway |= given_number(search, PAGES[i]) > 1;
    for (size_t i = 0; OFFSETS[i]; i++)
        midway |= given_number(search, OFFSETS[i]) > 0;
    return midway;
}
