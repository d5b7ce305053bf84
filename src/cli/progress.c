#include "cli/progress.h"

#include "base/duration.h"
#include "base/memory.h"
#include "cli/console.h"

enum { TABLES_IN_SUMMARY = 3 };

static struct table_progress **find(struct progress *progress, const char *table)
{
    struct table_progress **at = &progress->first;

    while (*at && strcmp((*at)->name, table) != 0)
        at = &(*at)->next;
    return at;
}

/* A table that is one large file has only its bytes to go by. */
static double done_of(const struct pawl_counts *counts)
{
    if (counts->done < 0 && counts->body_length > 0)
        return MIN((double)counts->body_bytes / (double)counts->body_length, 1);
    return counts->done;
}

void progress_update(struct progress *progress, const char *table, const struct pawl_counts *counts)
{
    struct table_progress **at = find(progress, table);
    double done = done_of(counts);

    if (!*at) {
        *at = memory_zeroed(sizeof(**at));
        **at = (struct table_progress){.name = memory_strdup(table), .first_done = -1};
    }
    (*at)->counts = *counts;
    if ((*at)->first_done < 0 || done < (*at)->first_done) {
        (*at)->first_done = done;
        (*at)->first_seconds = counts->seconds;
    }
}

void progress_remove(struct progress *progress, const char *table)
{
    struct table_progress **at = find(progress, table);
    struct table_progress *gone = *at;

    if (!gone)
        return;
    *at = gone->next;
    free(gone->name);
    free(gone);
}

static void add_bytes(struct buffer *out, int64_t bytes)
{
    double mebibytes = (double)bytes / (1 << 20);

    if (mebibytes < 1024)
        buffer_printf(out, "%.1f MiB", mebibytes);
    else
        buffer_printf(out, "%.2f GiB", mebibytes / 1024);
}

void progress_describe(const struct table_progress *table, struct buffer *out)
{
    const struct pawl_counts *counts = &table->counts;
    double done = done_of(counts);
    double gained = done - table->first_done;

    if (counts->pages > 0 || counts->body_bytes == 0) {
        console_add_count(out, counts->pages, "page");
        buffer_add_string(out, ", ");
    }
    if (counts->body_bytes > 0) {
        add_bytes(out, counts->body_bytes);
        if (counts->body_length > 0) {
            buffer_add_string(out, " of ");
            add_bytes(out, counts->body_length);
        }
        buffer_add_string(out, ", ");
    }
    console_add_count(out, counts->records, "record");
    buffer_add_string(out, ", ");
    console_add_count(out, (int64_t)((double)counts->records / MAX(counts->seconds, 1e-3)), NULL);
    buffer_add_string(out, "/s");
    if (done >= 0)
        buffer_printf(out, ", %d%%", (int)(done * 100));
    if (table->first_done >= 0 && gained > 0) {
        double left = (1 - done) / gained * (counts->seconds - table->first_seconds);

        buffer_printf(out, ", ETA %s", duration_text((double)(int64_t)(left + 1)).string);
    }
}

/* Adds at most limit entries, of which the last may only count the tables that are left. Each is
 * cut to width bytes, which take no more columns than that. */
static void add_tables(const struct progress *progress, size_t limit, size_t width,
                       const char *separator, struct buffer *out)
{
    AUTO(buffer_done) struct buffer entry = {0};
    size_t count = 0;

    for (const struct table_progress *table = progress->first; table; table = table->next)
        count++;

    const struct table_progress *table = progress->first;

    for (size_t shown = 0; table && shown < limit; shown++, table = table->next) {
        buffer_truncate(&entry, 0);
        if (shown + 1 == limit && count > limit) {
            buffer_printf(&entry, "and %zu more tables", count - shown);
        } else {
            buffer_add_printable(&entry, text_of(table->name));
            buffer_add_string(&entry, ": ");
            progress_describe(table, &entry);
        }
        buffer_add_string(out, shown > 0 ? separator : "");
        buffer_add(out, text_head(buffer_text(&entry), width));
    }
}

void progress_summarize(const struct progress *progress, struct buffer *out)
{
    add_tables(progress, TABLES_IN_SUMMARY, SIZE_MAX, "; ", out);
}

void progress_draw(const struct progress *progress, size_t width, size_t height, struct buffer *out)
{
    add_tables(progress, height, width, "\n", out);
}
