#include "engine/collect.h"

#include "base/duration.h"
#include "base/instant.h"
#include "base/json.h"
#include "engine/cursor_edit.h"
#include "engine/driver.h"
#include "engine/listing.h"

enum { PREVIEW_PAGES = 2, PREVIEW_ROWS = 3 };

static bool load_secrets(struct context *context, struct error *err)
{
    struct names names = context->table->secrets;
    struct text value;

    for (size_t i = 0; i < names.count; i++) {
        if (!secrets_get(context->secrets, names.names[i], &value, err))
            return false;
    }
    return true;
}

static bool read_round(struct context *context, struct error *err)
{
    if (!store_read_round(context->store, &context->round, err))
        return false;
    context->counts.rows = context->round.rows;
    return true;
}

static bool open_round(struct context *context, struct error *err)
{
    const struct value *edit = store_cursor_edit(context->store);
    const struct round_state *round = &context->round;
    bool partial = round->changed_only || (round->marked && context->table->incremental);

    if (edit)
        return cursor_edit_obey(context, edit, err);
    if (round->open && !(partial && context->options->full)) {
        int64_t age = MAX(instant_now() - round->started_at, 0);

        log_say(&context->log, PAWL_LOG_INFO, "resuming the round that began %s ago",
                duration_text((double)age / INSTANT_SECOND).string);
        return true;
    }
    if (round->open)
        log_say(&context->log, PAWL_LOG_INFO, "--full discards the unfinished incremental round");
    return listing_begin_round(context, (struct cursor_edit){0}, err);
}

static bool check_totals(struct context *context, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    struct walk_state walk = {0};

    if (!store_reopen_short_walks(context->store, &arena, &walk, err))
        return false;
    if (walk.id == 0)
        return true;
    if (!walk.each && !store_discard_round(context->store, err))
        return false;
    return error_set(
        err, PAWL_BAD_DATA,
        "incomplete: two passes%s%s found %lld distinct keys, but the server's total is "
        "%lld. Nothing was promoted. Check that \"key\" is unique, that the order is "
        "stable, and that the server has no cap on results",
        walk.each ? " over the item " : "",
        walk.each ? context_excerpt(context, text_of(walk.each), &arena) : "", (long long)walk.keys,
        (long long)walk.least_total);
}

static bool walk_completely(struct context *context, struct error *err)
{
    int64_t again = 0;

    if (!driver_run(context, err))
        return false;
    if (!context->table->paging.total)
        return true;
    if (!store_reread_walks(context->store, &again, err))
        return false;
    if (again > 0)
        log_say(&context->log, PAWL_LOG_INFO,
                "records moved or were missing from the total, so their pages are read again");
    return (again == 0 || (read_round(context, err) && driver_run(context, err))) &&
           check_totals(context, err);
}

static bool show_row(void *pointer, struct text name, const struct value *row, struct error *err)
{
    const struct context *context = pointer;
    AUTO(buffer_done) struct buffer line = {0};

    (void)row, (void)err;
    context_clean(context, name, &line);
    context->preview->on_row(context->preview->context, line.data);
    return true;
}

/* Promotes what two pages gave, so that the tables which follow have items to try. */
static bool preview_table(struct context *context, struct error *err)
{
    context->pages_left = PREVIEW_PAGES;

    bool walked =
        driver_run(context, err) || (err->status == PAWL_PAUSED && context->pages_left == 0);

    context->pages_left = PREVIEW_PAGES;
    return walked && store_promote(context->store, (struct promotion){0}, &context->counts, err) &&
           store_sample_rows(context->store, PREVIEW_ROWS, show_row, context, err);
}

bool collect_table(struct context *context, struct error *err)
{
    const struct pawl_options *options = context->options;

    if (!load_secrets(context, err) || !store_open_table(context->store, context->table, err) ||
        !read_round(context, err) || !open_round(context, err) || !read_round(context, err))
        return false;
    if (context->preview)
        return preview_table(context, err);
    if (!walk_completely(context, err))
        return false;
    context_counts(context);
    return store_promote(context->store, (struct promotion){options->full, options->allow_shrink},
                         &context->counts, err);
}
