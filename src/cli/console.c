#include "cli/console.h"

#include "base/clock.h"
#include "base/duration.h"
#include "base/instant.h"
#include "base/json.h"
#include "base/memory.h"
#include "cli/progress.h"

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
    struct progress progress;
    struct buffer drawn; /* the lines that are on the screen; the cursor is after the last */
    double shown_at, logged_at, notified_at;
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

/* Goes back to the start of the first line of progress, and clears all from there on. */
static void add_erasure(struct buffer *out)
{
    buffer_add_char(out, '\r');
    for (const char *at = buffer_string(&console.drawn); *at; at++) {
        if (*at == '\n')
            buffer_add_string(out, "\033[A");
    }
    buffer_add_string(out, "\033[J");
}

/* Writes line, which may be empty, above the progress as it is now. One write does not flicker. */
static void redraw(const char *line)
{
    AUTO(buffer_done) struct buffer out = {0};
    struct winsize size = {0};

    if (console.drawn.length > 0)
        add_erasure(&out);
    buffer_add_string(&out, line);
    buffer_done(&console.drawn);
    console.drawn = (struct buffer){0};
    if (console.style == STYLE_TERMINAL && console.most_detailed >= PAWL_LOG_INFO) {
        if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0)
            size = (struct winsize){.ws_row = 24, .ws_col = 80};
        progress_draw(&console.progress, size.ws_col - 1U, MAX(size.ws_row / 2U, 2),
                      &console.drawn);
    }
    fprintf(stderr, "%s%s", buffer_string(&out), buffer_string(&console.drawn));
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
    redraw(line.data);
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

/* The line in systemctl status. libsystemd is loaded only where systemd listens, which spares
 * other runs its megabyte, and other systems the dependency. */
static void tell_systemd(const char *status)
{
    static int (*notify)(int unset_environment, const char *format, ...);
    void *library =
        !notify && getenv("NOTIFY_SOCKET") ? dlopen("libsystemd.so.0", RTLD_LAZY) : NULL;

    if (library)
        notify = (__typeof__(notify))dlsym(library, "sd_notifyf");
    if (notify)
        notify(false, "STATUS=%s", status);
}

static void tell_systemd_of_progress(void)
{
    AUTO(buffer_done) struct buffer status = {0};

    progress_summarize(&console.progress, &status);
    tell_systemd(buffer_string(&status));
}

static void log_progress(void)
{
    for (const struct table_progress *table = console.progress.first; table; table = table->next) {
        AUTO(buffer_done) struct buffer line = {0};

        progress_describe(table, &line);
        console_say(PAWL_LOG_INFO, table->name, "%s", line.data);
    }
}

static void show_progress(const char *table, const struct pawl_counts *counts)
{
    double now = clock_steady();

    progress_update(&console.progress, table, counts);
    if (now - console.shown_at < ON_TERMINAL)
        return;
    console.shown_at = now;
    if (now - console.notified_at >= IN_STATUS) {
        console.notified_at = now;
        tell_systemd_of_progress();
    }
    if (console.style == STYLE_TERMINAL) {
        redraw("");
    } else if (now - console.logged_at >= IN_LOG) {
        console.logged_at = now;
        log_progress();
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

    progress_remove(&console.progress, event->table);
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
    console_say(failed ? PAWL_LOG_ERROR : PAWL_LOG_INFO, event->table, "%s", summary.data);

    AUTO(free_at) char *status = memory_printf("%s: %s", event->table, summary.data);

    tell_systemd(status);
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
