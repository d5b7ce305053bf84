#include "engine/walk/paging.h"
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

enum { RECORDS = 200 };

static const struct walk_state FRESH = {.total = -1, .least_total = -1};

static struct paging_step advance(const struct paging *paging, struct page_facts facts)
{
    struct walk_state walk = FRESH;

    return paging_advance(paging, &(struct pager){0}, &walk, &facts);
}

START_TEST(only_the_right_sign_ends_a_walk)
{
    const struct paging cursor = {.type = PAGING_CURSOR};
    const struct paging page = {.type = PAGING_PAGE, .first = 1};
    const struct paging offset = {.type = PAGING_OFFSET};
    struct page_facts facts = {.position = 1, .next = "1", .total = -1, .pages = -1};

    ck_assert_int_eq(advance(&cursor, facts).kind, PAGING_ON);
    ck_assert_int_eq(advance(&page, facts).kind, PAGING_END);
    facts.pages = 2;
    ck_assert_int_eq(advance(&page, facts).kind, PAGING_ON);
    facts.more = MORE_YES;
    ck_assert_int_eq(advance(&offset, facts).kind, PAGING_STUCK);
    facts.records = 7;
    ck_assert_int_eq(advance(&offset, facts).position, 8);
    facts.next = NULL;
    ck_assert_int_eq(advance(&cursor, facts).kind, PAGING_STUCK);
}
END_TEST

START_TEST(a_cycle_of_any_length_is_noticed_within_three_turns)
{
    const struct paging paging = {.type = PAGING_CURSOR};
    struct walk_state walk = FRESH;
    struct pager pager = {0};
    char cursor[16];
    struct page_facts facts = {.records = 1, .next = cursor, .total = -1, .pages = -1};

    do {
        facts.keys = (uint64_t)(walk.pages % _i);
        snprintf(cursor, sizeof(cursor), "%d", (int)facts.keys);
        ck_assert_int_lt(walk.pages, 3L * _i + 1);
    } while (paging_advance(&paging, &pager, &walk, &facts).kind == PAGING_ON);
    ck_assert_int_gt(walk.pages, _i);
}
END_TEST

/* Marks the records that a page would hold, and returns what it would say. */
static struct page_facts serve(const struct paging *paging, const bool *gone, bool *seen,
                               int64_t position, int64_t size)
{
    int64_t start = paging->type == PAGING_PAGE ? (position - paging->first) * size : position;
    struct page_facts facts = {.position = position, .pages = -1};

    for (int id = 0; id < RECORDS; id++) {
        if (!gone[id] && facts.total++ >= start && facts.records < size) {
            seen[id] = true;
            facts.records++;
            facts.keys += (uint64_t)id * id + 1;
        }
    }
    return facts;
}

START_TEST(no_record_is_skipped_unnoticed_while_others_are_deleted)
{
    unsigned seed = (unsigned)_i;
    const struct paging paging = {.type = _i % 2 ? PAGING_PAGE : PAGING_OFFSET, .first = _i % 2};
    int64_t size = 2 + rand_r(&seed) % 20;
    struct walk_state walk = FRESH;
    struct pager pager = {0};
    struct paging_step step = {PAGING_ON, paging.first};
    bool gone[RECORDS] = {0};
    bool seen[RECORDS] = {0};

    while (step.kind == PAGING_ON || step.kind == PAGING_BACK) {
        struct page_facts facts = serve(&paging, gone, seen, step.position, size);

        step = paging_advance(&paging, &pager, &walk, &facts);
        for (int count = rand_r(&seed) % 4 ? 0 : rand_r(&seed) % 5; count > 0; count--)
            gone[rand_r(&seed) % RECORDS] = true;
    }
    ck_assert_int_eq(step.kind, PAGING_END);
    for (int id = 0; id < RECORDS && !walk.moved; id++) {
        if (!seen[id] && !gone[id])
            ck_abort_msg("record %d was skipped", id);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_the_right_sign_ends_a_walk);
    tcase_add_loop_test(tests, a_cycle_of_any_length_is_noticed_within_three_turns, 1, 20);
    tcase_add_loop_test(tests, no_record_is_skipped_unnoticed_while_others_are_deleted, 0, 200);
}
