#include "cli/console.h"

#include "base/clock.h"
#include "base/duration.h"
#include "base/instant.h"
#include "base/json.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

/* Seconds between two showings of progress. */
static const double ON_TERMINAL = 0.1, IN_STATUS = 1, IN_LOG = 30;

static const struct {
    const char *name, *colour;
    int priority;
} LEVELS[] = {
    [PAWL_LOG_ERROR] = {"error", "\033[1;31m", LOG_ERR},
    [PAWL_LOG_WARNING] = {"warning", "\033[33m", LOG_WARNING},
    [PAWL_LOG_INFO] = {"info", "", LOG_INFO},
    [PAWL_LOG_DEBUG] = {"debug", "\033[2m", LOG_DEBUG},
};

static struct {
    enum pawl_level most_detailed;
    enum { STYLE_PLAIN, STYLE_TERMINAL, STYLE_JOURNAL, STYLE_JSON } style;
    bool colour;
    char progress[256]; /* the line that is on the screen */
    double shown_at, logged_at, notified_at;

    /* How far the round was when this run took it up. The time left is estimated from there. */
    bool estimating;
    double first_done, first_seconds;
} console = {.most_detailed = PAWL_LOG_DEBUG};

/* JOURNAL_STREAM is inherited even by a program whose stderr goes elsewhere, so it must match. */
static bool writes_to_journal(void)
{
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat file;
    char ours[48];

    if (!stream || fstat(STDERR_FILENO, &file) != 0)
        return false;
    snprintf(ours, sizeof(ours), "%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    return strcmp(stream, ours) == 0;
}

void console_setup(enum pawl_level most_detailed, bool json)
{
    const char *terminal = getenv("TERM");
    const char *no_colour = getenv("NO_COLOR");

    console.most_detailed = most_detailed;
    console.logged_at = clock_steady();
    if (json)
        console.style = STYLE_JSON;
    else if (writes_to_journal())
        console.style = STYLE_JOURNAL;
    else if (isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0))
        console.style = STYLE_TERMINAL;
    console.colour = console.style == STYLE_TERMINAL && !(no_colour && *no_colour);
}

static void add_json_line(struct buffer *line, enum pawl_level level, const char *table,
                          struct text message)
{
    char now[INSTANT_ISO_SIZE];

    instant_iso(instant_now(), now);
    buffer_printf(line, "{\"time\":\"%s\",\"level\":\"%s\",", now, LEVELS[level].name);
    if (table) {
        buffer_add_string(line, "\"table\":");
        json_write_string(line, text_of(table));
        buffer_add_char(line, ',');
    }
    buffer_add_string(line, "\"message\":");
    json_write_string(line, message);
    buffer_add_char(line, '}');
}

static void add_text_line(struct buffer *line, enum pawl_level level, const char *table,
                          struct text message)
{
    if (console.style == STYLE_JOURNAL)
        buffer_printf(line, "<%d>", LEVELS[level].priority);
    else if (level != PAWL_LOG_INFO)
        buffer_printf(line, "%s%s:%s ", console.colour ? LEVELS[level].colour : "",
                      LEVELS[level].name, console.colour ? "\033[0m" : "");
    if (table) {
        buffer_add_printable(line, text_of(table));
        buffer_add_string(line, ": ");
    }
    buffer_add(line, message);
}

static void clear_progress(void)
{
    if (console.progress[0])
        fputs("\r\033[K", stderr);
}

void console_say(enum pawl_level level, const char *table, const char *format, ...)
{
    AUTO(buffer_done) struct buffer raw = {0};
    AUTO(buffer_done) struct buffer message = {0};
    AUTO(buffer_done) struct buffer line = {0};
    va_list args;

    if (level > console.most_detailed)
        return;
    va_start(args, format);
    buffer_vprintf(&raw, format, args);
    va_end(args);
    buffer_add_printable(&message, buffer_text(&raw));
    if (console.style == STYLE_JSON)
        add_json_line(&line, level, table, buffer_text(&message));
    else
        add_text_line(&line, level, table, buffer_text(&message));
    buffer_add_char(&line, '\n');
    clear_progress();
    fprintf(stderr, "%s%s", line.data, console.progress);
}

static void add_grouped(struct buffer *out, int64_t count)
{
    if (count >= 1000)
        add_grouped(out, count / 1000);
    buffer_printf(out, count >= 1000 ? ",%03" PRId64 : "%" PRId64, count % 1000);
}

void console_add_count(struct buffer *out, int64_t count, const char *noun)
{
    add_grouped(out, count);
    if (noun)
        buffer_printf(out, " %s%s", noun, count == 1 ? "" : "s");
}

static void describe_progress(const struct pawl_counts *counts, struct buffer *out)
{
    double gained = counts->done - console.first_done;

    console_add_count(out, counts->pages, "page");
    buffer_add_string(out, ", ");
    console_add_count(out, counts->records, "record");
    buffer_add_string(out, ", ");
    add_grouped(out, (int64_t)((double)counts->records / MAX(counts->seconds, 1e-3)));
    buffer_add_string(out, "/s");
    if (counts->done >= 0)
        buffer_printf(out, ", %d%%", (int)(counts->done * 100));
    if (console.estimating && gained > 0) {
        double left = (1 - counts->done) / gained * (counts->seconds - console.first_seconds);

        buffer_printf(out, ", ETA %s", duration_text((double)(int64_t)(left + 1)).string);
    }
}

static void draw_progress(const char *table, const char *progress)
{
    AUTO(buffer_done) struct buffer line = {0};
    struct winsize size = {0};

    add_text_line(&line, PAWL_LOG_INFO, table, text_of(progress));
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
        size.ws_col = 80;

    size_t room = MIN(size.ws_col, sizeof(console.progress)) - 1;

    snprintf(console.progress, sizeof(console.progress), "%.*s",
             TEXT_ARGS(text_head(buffer_text(&line), room)));
    fprintf(stderr, "\r%s\033[K", console.progress);
}

/* The line in systemctl status. libsystemd is loaded only where systemd listens, which spares
 * other runs its megabyte, and other systems the dependency. */
static void tell_systemd(const char *table, const char *status)
{
    static int (*notify)(int unset_environment, const char *format, ...);
    void *library =
        !notify && getenv("NOTIFY_SOCKET") ? dlopen("libsystemd.so.0", RTLD_LAZY) : NULL;

    if (library)
        notify = (__typeof__(notify))dlsym(library, "sd_notifyf");
    if (notify)
        notify(false, "STATUS=%s: %s", table, status);
}

static void show_progress(const char *table, const struct pawl_counts *counts)
{
    AUTO(buffer_done) struct buffer progress = {0};
    double now = clock_steady();

    if (counts->done >= 0 && (!console.estimating || counts->done < console.first_done)) {
        console.estimating = true;
        console.first_done = counts->done;
        console.first_seconds = counts->seconds;
    }
    if (now - console.shown_at < ON_TERMINAL)
        return;
    console.shown_at = now;
    describe_progress(counts, &progress);
    if (now - console.notified_at >= IN_STATUS) {
        console.notified_at = now;
        tell_systemd(table, progress.data);
    }
    if (console.style == STYLE_TERMINAL && console.most_detailed >= PAWL_LOG_INFO) {
        draw_progress(table, progress.data);
    } else if (now - console.logged_at >= IN_LOG) {
        console.logged_at = now;
        console_say(PAWL_LOG_INFO, table, "%s", progress.data);
    }
}

void console_add_if_any(struct buffer *out, int64_t count, const char *words)
{
    if (count == 0)
        return;
    buffer_add_string(out, ", ");
    add_grouped(out, count);
    buffer_printf(out, " %s", words);
}

static void describe_work(const struct pawl_counts *counts, struct buffer *out)
{
    console_add_count(out, counts->pages, "page");
    buffer_printf(out, " in %s", duration_text(counts->seconds).string);
    console_add_if_any(out, counts->retries, counts->retries == 1 ? "retry" : "retries");
    console_add_if_any(out, counts->skipped, "not found");
    console_add_if_any(out, counts->owed, "owed");
    console_add_if_any(out, counts->rejected, "put aside in _pawl_rejects");
}

static void show_table(const struct pawl_event *event)
{
    const struct pawl_counts *counts = event->counts;
    AUTO(buffer_done) struct buffer summary = {0};
    bool failed = event->status != PAWL_OK && event->status != PAWL_PAUSED;

    console.estimating = false;
    if (failed) {
        buffer_add_string(&summary, event->message);
    } else if (event->status == PAWL_PAUSED) {
        buffer_printf(&summary, "paused: %s (", event->message);
        describe_work(counts, &summary);
        buffer_add_string(&summary, "). The next run goes on from here");
    } else if (strcmp(event->outcome, "skipped") == 0) {
        buffer_add_string(&summary,
                          "skipped, since the interrupted run before this one finished it");
    } else {
        buffer_add_string(&summary, "done: ");
        console_add_count(&summary, counts->rows, "row");
        console_add_if_any(&summary, counts->inserted, "new");
        console_add_if_any(&summary, counts->updated, "updated");
        console_add_if_any(&summary, counts->unchanged, "unchanged");
        console_add_if_any(&summary, counts->deleted, "deleted");
        buffer_add_string(&summary, " (");
        describe_work(counts, &summary);
        buffer_add_char(&summary, ')');
    }
    clear_progress();
    console.progress[0] = '\0';
    console_say(failed ? PAWL_LOG_ERROR : PAWL_LOG_INFO, event->table, "%s", summary.data);
    tell_systemd(event->table, summary.data);
}

void console_show(const struct pawl_event *event)
{
    if (event->type == PAWL_EVENT_LOG)
        console_say(event->level, event->table, "%s", event->message);
    else if (event->type == PAWL_EVENT_PROGRESS)
        show_progress(event->table, event->counts);
    else
        show_table(event);
}
