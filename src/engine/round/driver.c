#include "engine/round/driver.h"

#include "base/clock.h"
#include "engine/round/failure.h"
#include "engine/walk/restart.h"
#include "store/stage/page.h"

enum {
    WALKS_READ_AT_ONCE = 512,

    /* By then it is not the items that are at fault. */
    MAX_FAILURES_IN_A_ROW = 100,
};

/* A reply this slow leaves time to commit the page before, so a kill costs no more than those in
 * page. The wait for that is a share of the reply's own time. */
static const double SLOW_REPLY_SECONDS = 0.002;
static const double CATCH_UP_SHARE = 0.5;

struct driver {
    struct table_run *run;
    struct walk *walks; /* under way */
    int pages_asked;

    struct walk_state queue[WALKS_READ_AT_ONCE];
    size_t queued, taken;
    struct walk_state last_taken; /* just its place in the queue */
    bool listed_all;
    bool has_added; /* walks that the queue may have been read past */
    struct arena queue_arena;

    struct error pause; /* that an item has asked for */
    int failures_in_a_row;
    bool winding_down; /* no more walks are started */
};

static void driver_done(struct driver *driver)
{
    while (driver->walks) {
        struct walk *walk = driver->walks;

        driver->walks = walk->next;
        walk_free(walk);
    }
    arena_done(&driver->queue_arena);
}

static void remove_walk(struct driver *driver, struct walk *walk)
{
    struct walk **link = &driver->walks;

    while (*link && *link != walk)
        link = &(*link)->next;
    *link = walk->next;
    driver->pages_asked -= walk->page_count;
    walk_free(walk);
}

/* Ends the walk for this run. Fails if the trouble is not the item's alone. */
static bool give_up_walk(struct driver *driver, struct walk *walk, struct error *err)
{
    const struct error problem = *err;
    bool is_item = driver->run->table->for_each != NULL;
    bool is_failure = is_failure_of_source(problem.status);
    bool is_absence = walk->is_absence;
    bool split = false;

    if (is_failure && !failure_record(walk, &problem, &split, err))
        return false;
    *err = problem;
    remove_walk(driver, walk);
    if (!is_item || !(is_failure || problem.status == PAWL_PAUSED))
        return false;
    if (!is_failure)
        driver->pause = problem;
    driver->has_added |= split;
    driver->failures_in_a_row += !is_absence;
    driver->winding_down |= !is_failure || driver->failures_in_a_row >= MAX_FAILURES_IN_A_ROW;
    return true;
}

static bool ask(struct driver *driver, struct walk *walk, struct error *err)
{
    if (!walk_ask(walk, err))
        return give_up_walk(driver, walk, err);
    driver->pages_asked++;
    return true;
}

/* Reading the queue anew would find walks that are under way, so that waits until there is none. */
static bool refill_queue(struct driver *driver, struct error *err)
{
    if (driver->taken < driver->queued)
        return true;
    if (driver->listed_all && driver->has_added && !driver->walks) {
        driver->last_taken = (struct walk_state){0};
        driver->listed_all = driver->has_added = false;
    }
    if (driver->listed_all)
        return true;
    arena_clear(&driver->queue_arena);
    driver->taken = 0;
    driver->queued = WALKS_READ_AT_ONCE;
    if (!queue_next(driver->run->stored, &driver->last_taken, &driver->queue_arena, driver->queue,
                    &driver->queued, err))
        return false;
    driver->listed_all = driver->queued < WALKS_READ_AT_ONCE;
    return true;
}

static bool has_room(const struct driver *driver)
{
    const struct table_run *run = driver->run;

    return driver->pages_asked < MIN(run->table->transport.concurrency, run->context->pages_left);
}

static bool start_walks(struct driver *driver, struct error *err)
{
    while (has_room(driver) && !driver->winding_down) {
        if (!refill_queue(driver, err))
            return false;
        if (driver->taken == driver->queued)
            return true;

        const struct walk_state *saved = &driver->queue[driver->taken++];
        struct walk *walk = walk_new(driver->run, saved, err);

        if (!walk)
            return false;
        driver->last_taken = (struct walk_state){.id = saved->id, .failed_run = saved->failed_run};
        walk->next = driver->walks;
        driver->walks = walk;
        if (!ask(driver, walk, err))
            return false;
    }
    return true;
}

/* A walk that is under way comes first, then a new one, then pages ahead. A gap has to be filled
 * even with no room, or the pages behind it would hold their places for ever. */
static bool send_requests(struct driver *driver, struct error *err)
{
    for (struct walk *walk = driver->walks, *next = NULL; walk; walk = next) {
        next = walk->next;
        if (!walk_is_waiting(walk) && (has_room(driver) || walk->pages_asked) &&
            !ask(driver, walk, err))
            return false;
    }
    if (!start_walks(driver, err))
        return false;
    for (struct walk *walk = driver->walks; walk && has_room(driver); walk = walk->next) {
        for (bool asked = true; asked && has_room(driver); driver->pages_asked += asked) {
            if (!walk_ask_ahead(walk, &asked, err))
                return false;
        }
    }
    return true;
}

static bool take_landed_pages(struct driver *driver, struct walk *walk, struct error *err)
{
    while (walk_is_ready(walk) && driver->run->context->pages_left > 0) {
        int before = walk->page_count;
        bool advanced = walk_advance(walk, err);

        driver->pages_asked += walk->page_count - before;
        if (!advanced)
            return give_up_walk(driver, walk, err);
        if (walk->state.status != WALK_OPEN) {
            driver->failures_in_a_row = 0;
            remove_walk(driver, walk);
            break;
        }
    }
    return true;
}

static bool wait_for_page(struct driver *driver, struct error *err)
{
    struct context *context = driver->run->context;
    double timeout = context->deadline > 0 ? MAX(context->deadline - clock_steady(), 0) : 1;
    struct fetch *fetch = net_wait(context->net, MIN(timeout, 1));

    if (!fetch)
        return store_check_writer(context->store, err);

    struct page_request *page = fetch_context(fetch);
    const struct fetch_result *result = fetch_result(fetch);
    double seconds = result->outcome == FETCH_DELIVERED ? result->response->seconds : 0;

    page->landed = true;
    if (!take_landed_pages(driver, page->walk, err))
        return false;
    if (seconds >= SLOW_REPLY_SECONDS)
        store_catch_up(context->store, MIN(seconds * CATCH_UP_SHARE, 0.1));
    return true;
}

static bool drive(struct driver *driver, struct error *err)
{
    for (;;) {
        if (!refill_queue(driver, err))
            return false;
        if (!driver->walks && (driver->taken == driver->queued || driver->winding_down))
            return true;
        if (!context_may_go_on(driver->run->context, err) || !send_requests(driver, err) ||
            (driver->pages_asked > 0 && !wait_for_page(driver, err)))
            return false;
        table_run_report_progress(driver->run);
    }
}

/* A pause that leads nowhere must not pass for success. */
static void fail_futile_walks(struct driver *driver, struct error *err)
{
    struct error problem;

    for (struct walk *walk = driver->walks, *next = NULL; walk; walk = next) {
        next = walk->next;
        if (!restart_check_gains(walk, &problem) && !give_up_walk(driver, walk, &problem)) {
            *err = problem;
            return;
        }
    }
}

bool driver_run(struct table_run *run, struct error *err)
{
    AUTO(driver_done) struct driver driver = {.run = run};

    if (!drive(&driver, err)) {
        if (err->status == PAWL_PAUSED && !pawl_cancel_requested(run->context->options->cancel))
            fail_futile_walks(&driver, err);
        return false;
    }
    *err = driver.pause;
    return driver.pause.status == PAWL_OK;
}
