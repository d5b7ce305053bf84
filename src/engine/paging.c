#include "engine/paging.h"

enum {
    /* A total that falls with every reply must not hold the walk in one place. */
    MAX_STEPS_BACK = 3,

    /* A server that ignores the page number would otherwise be asked a thousand times. */
    MAX_SAME_PAGES = 20,
};

bool paging_is_counted(const struct paging *paging)
{
    return paging->type == PAGING_PAGE || paging->type == PAGING_OFFSET;
}

static bool goes_in_circles(const struct paging *paging, struct pager *pager,
                            const struct page_facts *facts)
{
    if (paging_is_counted(paging)) {
        bool same = facts->records > 0 && facts->keys == pager->last_keys;

        pager->same_pages = same ? pager->same_pages + 1 : 1;
        pager->last_keys = facts->keys;
        return pager->same_pages >= MAX_SAME_PAGES;
    }

    uint64_t page = text_hash(text_of(facts->next), facts->keys);

    if (pager->landmark_interval > 0 && page == pager->landmark)
        return true;
    if (++pager->since_landmark >= pager->landmark_interval) {
        pager->landmark = page;
        pager->landmark_interval = MAX(pager->landmark_interval * 2, 1);
        pager->since_landmark = 0;
    }
    return false;
}

static bool counts_say_end(const struct paging *paging, const struct pager *pager,
                           const struct walk_state *walk, const struct page_facts *facts)
{
    if (pager->has_pages)
        return facts->position - paging->first + 1 >= pager->pages;
    return facts->records == 0 || (walk->total >= 0 && walk->received >= walk->total);
}

static struct paging_step step_forward(const struct paging *paging, const struct pager *pager,
                                       const struct walk_state *walk,
                                       const struct page_facts *facts)
{
    int64_t next = facts->position + (paging->type == PAGING_PAGE ? 1 : facts->records);
    bool has_next = paging_is_counted(paging) ? next > facts->position : facts->next != NULL;

    if (paging->type == PAGING_NONE && facts->more == MORE_YES)
        return (struct paging_step){.kind = PAGING_STUCK};
    if (facts->reached_seen || facts->more == MORE_NO ||
        (paging->until_empty && facts->records == 0))
        return (struct paging_step){.kind = PAGING_END};
    if (facts->more == MORE_YES)
        return (struct paging_step){has_next ? PAGING_ON : PAGING_STUCK, next};
    if (!has_next || (paging_is_counted(paging) && !paging->until_empty &&
                      counts_say_end(paging, pager, walk, facts)))
        return (struct paging_step){.kind = PAGING_END};
    return (struct paging_step){PAGING_ON, next};
}

/* As many records as the total fell by may have moved from this page to the ones before. */
static struct paging_step step_back(const struct paging *paging, struct walk_state *walk,
                                    const struct page_facts *facts, int64_t fall)
{
    int64_t size = paging->type == PAGING_PAGE ? MAX(walk->page_size, 1) : 1;
    int64_t steps = MIN((fall - 1) / size + 1, facts->position - paging->first);

    walk->received = MAX(walk->received - facts->records - steps * size, 0);
    return (struct paging_step){PAGING_BACK, facts->position - steps};
}

/* Returns by how much the total has fallen. */
static int64_t take_counts(const struct paging *paging, struct pager *pager,
                           struct walk_state *walk, const struct page_facts *facts)
{
    int64_t fall = facts->total >= 0 ? MAX(walk->total - facts->total, 0) : 0;

    if (paging->type == PAGING_OFFSET)
        walk->received = facts->position - paging->first;
    walk->received += facts->records;
    walk->pages++;
    walk->page_size = MAX(walk->page_size, facts->records);
    if (facts->total >= 0) {
        walk->least_total =
            walk->least_total < 0 ? facts->total : MIN(walk->least_total, facts->total);
        walk->total = facts->total;
    }
    if (facts->pages >= 0 && paging->type == PAGING_PAGE) {
        pager->has_pages = true;
        pager->pages = facts->pages;
    }
    if (facts->position > pager->furthest) {
        pager->furthest = facts->position;
        pager->steps_back = 0;
    }
    return fall;
}

struct paging_step paging_advance(const struct paging *paging, struct pager *pager,
                                  struct walk_state *walk, const struct page_facts *facts)
{
    int64_t fall = take_counts(paging, pager, walk, facts);

    if (fall > 0 && !(paging_is_counted(paging) && facts->position <= paging->first)) {
        if (paging_is_counted(paging) && pager->steps_back++ < MAX_STEPS_BACK)
            return step_back(paging, walk, facts, fall);

        /* A link or cursor may hide an offset, and has no way back but from the start. */
        walk->shifted = true;
    }

    struct paging_step step = step_forward(paging, pager, walk, facts);

    if (step.kind == PAGING_ON && goes_in_circles(paging, pager, facts))
        step.kind = PAGING_LOOP;
    return step;
}

bool paging_predict(const struct paging *paging, const struct pager *pager,
                    const struct walk_state *walk, int64_t position, int64_t *next)
{
    if (!paging_is_counted(paging) || walk->page_size == 0)
        return false;
    *next = position + (paging->type == PAGING_PAGE ? 1 : walk->page_size);

    int64_t before = *next - paging->first;

    if (pager->has_pages)
        return before < pager->pages;
    if (paging->type == PAGING_OFFSET)
        return before < walk->total;
    return walk->total > 0 && before <= (walk->total - 1) / walk->page_size;
}

double paging_progress(const struct pager *pager, const struct walk_state *walk)
{
    if (walk->total > 0)
        return MIN((double)walk->received / (double)walk->total, 1);
    return pager->pages > 0 ? MIN((double)walk->pages / (double)pager->pages, 1) : -1;
}
