/* The default max_body is far too high to stop these in time. A job that sets it has said what it
 * expects, so then only the disk's last reserve is guarded. */
#include "engine/body/large_body.h"
#include "engine/walk/walk.h"

#include <sys/statvfs.h>

enum {
    MIB = 1 << 20,
    PARTS_BETWEEN_DISK_CHECKS = 16,

    /* A twentieth of the disk is left free, within these bounds. */
    LEAST_RESERVE = 32 * MIB,
    GREATEST_RESERVE = 512 * MIB,

    /* About 100 MB. Asking the writer makes it stop, so that is done seldom. */
    MAX_STALE_PARTS = 1024,
    PARTS_BETWEEN_KEY_CHECKS = 256,
};

static bool check_disk(struct page_request *page, struct error *err)
{
    const struct reading *reading = &page->large->reading;
    const char *database = store_path(page->run->context->store);
    struct statvfs disk;

    if (!database || statvfs(database, &disk) != 0 || disk.f_blocks == 0)
        return true;

    uint64_t room = (uint64_t)disk.f_bavail * disk.f_frsize;
    uint64_t reserve =
        MAX(MIN((uint64_t)disk.f_blocks * disk.f_frsize / 20, GREATEST_RESERVE), LEAST_RESERVE);
    int64_t to_come = reading->state.size - reading->trail.offset;

    if (page->large->parts == 0 && !page->run->table->transport.max_body && to_come > 0 &&
        (uint64_t)to_come > room)
        return error_set(err, PAWL_BAD_DATA,
                         "the body would fill the disk: %lld MiB of it are to come, and %llu MiB "
                         "are free. Make room or, if little of it is stored, set \"max_body\"",
                         (long long)(to_come / MIB), (unsigned long long)(room / MIB));
    return room >= reserve ||
           error_set(err, PAWL_STORAGE,
                     "%s: the body would fill the disk: after %lld MiB of it, %llu MiB are free. "
                     "Make room, and the next run goes on from there",
                     fetch_result(page->fetch)->label, (long long)(reading->trail.offset / MIB),
                     (unsigned long long)(room / MIB));
}

static bool check_for_new_keys(struct page_request *page, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    struct walk_state saved = {0};

    if (!queue_read(page->run->stored, page->walk->state.id, &arena, &saved, err))
        return false;
    page->walk->looped = saved.stale_pages >= MAX_STALE_PARTS;
    return !page->walk->looped ||
           error_set(err, PAWL_BAD_DATA,
                     "the body seems endless: it gives no length, and its last %d MiB had no new "
                     "record. If it does end, set \"max_body\" to its size or more",
                     MAX_STALE_PARTS * PART_BYTES / MIB);
}

bool large_body_check(struct page_request *page, struct error *err)
{
    const struct large_body *large = page->large;
    bool may_be_endless = large->reading.state.size == 0 && !large->reading.state.is_archive &&
                          !page->run->table->transport.max_body &&
                          large->parts_with_rows >= MAX_STALE_PARTS;

    /* Even the smallest archive is read in parts if it has several files. */
    bool is_tiny = large->reading.state.is_archive && large->reading.state.size < MIB &&
                   large->reading.trail.offset < MIB && large->parts < PARTS_BETWEEN_DISK_CHECKS;

    return (is_tiny || large->parts % PARTS_BETWEEN_DISK_CHECKS != 0 || check_disk(page, err)) &&
           (!may_be_endless || large->parts % PARTS_BETWEEN_KEY_CHECKS != 0 ||
            check_for_new_keys(page, err));
}
