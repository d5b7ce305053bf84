#include "engine/driver.h"

#include "base/clock.h"
#include "engine/walk.h"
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
    struct context *context;
    struct walk *walks; /* under way */
    int pages_asked;

    struct walk_state queue[WALKS_READ_AT_ONCE];
    size_t queued, taken;
    int64_t next_id;
    bool listed_all;
    struct arena queue_arena;

    struct error failure; /* the first, unless that was a pause */
    int64_t failures;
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
    struct context *context = driver->context;
    struct error problem = *err;
    bool item = context->table->for_each && problem.status != PAWL_STORAGE &&
                problem.status != PAWL_BAD_CONFIG && problem.status != PAWL_NO_MEMORY;

    if (walk->looped &&
        !(item ? store_restart_walk(context->store, walk->state.id, walk->state.mark, err)
               : store_discard_round(context->store, err)))
        return false;
    remove_walk(driver, walk);
    if (!item)
        return false;
    if (driver->failure.status == PAWL_OK || driver->failure.status == PAWL_PAUSED)
        driver->failure = problem;
    if (problem.status != PAWL_PAUSED) {
        log_say(&context->log, PAWL_LOG_WARNING, "%s", problem.message);
        driver->failures++;
    }
    driver->winding_down |=
        problem.status == PAWL_PAUSED || ++driver->failures_in_a_row >= MAX_FAILURES_IN_A_ROW;
    return true;
}

static bool ask(struct driver *driver, struct walk *walk, struct error *err)
{
    if (!walk_ask(walk, err))
        return give_up_walk(driver, walk, err);
    driver->pages_asked++;
    return true;
}

static bool refill_queue(struct driver *driver, struct error *err)
{
    if (driver->taken < driver->queued || driver->listed_all)
        return true;
    arena_clear(&driver->queue_arena);
    driver->taken = 0;
    driver->queued = WALKS_READ_AT_ONCE;
    if (!store_open_walks(driver->context->store, driver->next_id, &driver->queue_arena,
                          driver->queue, &driver->queued, err))
        return false;
    driver->listed_all = driver->queued < WALKS_READ_AT_ONCE;
    return true;
}

static bool has_room(const struct driver *driver)
{
    const struct context *context = driver->context;

    return driver->pages_asked < MIN(context->table->transport.concurrency, context->pages_left);
}

static bool start_walks(struct driver *driver, struct error *err)
{
    while (has_room(driver) && !driver->winding_down) {
        if (!refill_queue(driver, err))
            return false;
        if (driver->taken == driver->queued)
            return true;

        const struct walk_state *saved = &driver->queue[driver->taken++];
        struct walk *walk = walk_new(driver->context, saved, err);

        if (!walk)
            return false;
        driver->next_id = saved->id + 1;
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
    while (walk_is_ready(walk) && driver->context->pages_left > 0) {
        int before = walk->page_count;
        bool advanced = walk_advance(walk, err);

        driver->pages_asked += walk->page_count - before;
        if (!advanced)
            return give_up_walk(driver, walk, err);
        if (walk->state.state != WALK_OPEN) {
            driver->failures_in_a_row = 0;
            remove_walk(driver, walk);
            break;
        }
    }
    return true;
}

static bool wait_for_page(struct driver *driver, struct error *err)
{
    struct context *context = driver->context;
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
        if (!context_may_go_on(driver->context, err) || !send_requests(driver, err) ||
            (driver->pages_asked > 0 && !wait_for_page(driver, err)))
            return false;
        context_report_progress(driver->context);
    }
}

bool driver_run(struct context *context, struct error *err)
{
    AUTO(driver_done) struct driver driver = {.context = context};
    bool finished = drive(&driver, err);

    /* A failure outranks a pause. */
    if (driver.failure.status == PAWL_OK || (!finished && err->status != PAWL_PAUSED))
        return finished;
    *err = driver.failure;
    if (driver.failures > 0)
        error_prepend(
            err, "%lld of %lld items failed%s and will be tried again next run. The first",
            (long long)driver.failures, (long long)context->round.walks,
            driver.failures_in_a_row >= MAX_FAILURES_IN_A_ROW ? " (the rest were not tried)" : "");
    return false;
}
