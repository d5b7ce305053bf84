#include "store/state/cursor_file.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"

#include <errno.h>
#include <inttypes.h>

enum { MAX_FILE_BYTES = 64 << 20, SECTOR_BYTES = 512 };

/* Each change rewrites every table's entry, so a job of many tables saves them less often. */
enum { FEW_TABLES = 16 };
static const double SECONDS_PER_TABLE = 0.001;

#define OPENING "{\"tables\": {"

struct entry {
    struct buffer json; /* empty if the table has none */
    const struct value *edit;
};

struct cursor_file {
    char *path;
    const struct pawl_job *job;
    struct entry *entries; /* for each of the job's tables */
    bool is_behind;        /* its entries */
    double next_write;
    struct arena arena;
};

struct cursor_file *cursor_file_new(const char *database, const struct pawl_job *job)
{
    struct cursor_file *file = memory_zeroed(sizeof(*file));

    file->path = database ? memory_printf("%s.cursor.json", database) : NULL;
    file->job = job;
    file->entries = ARENA_NEW(&file->arena, struct entry, job->table_count);
    return file;
}

void cursor_file_free(struct cursor_file *file)
{
    for (size_t i = 0; i < file->job->table_count; i++)
        buffer_done(&file->entries[i].json);
    arena_done(&file->arena);
    free(file->path);
    free(file);
}

static uint64_t checksum(struct text table, struct text cursor, struct text since)
{
    return text_hash(since, text_hash(cursor, text_hash(table, 0)));
}

static void write_own_entry(struct buffer *out, struct text table, struct text cursor,
                            struct text since)
{
    buffer_printf(out, "{\"cursor\": %.*s, \"since\": %.*s, \"checksum\": \"%016" PRIx64 "\"}",
                  TEXT_ARGS(cursor), TEXT_ARGS(since), checksum(table, cursor, since));
}

static bool check_members(const struct value *entry, struct error *err)
{
    if (entry->type != VALUE_OBJECT)
        return error_set(err, PAWL_BAD_CONFIG, "it must be an object");
    VALUE_FOR_EACH(member, entry) {
        if (!text_is(member->name, "cursor") && !text_is(member->name, "since") &&
            !text_is(member->name, "checksum"))
            return error_set(err, PAWL_BAD_CONFIG,
                             "it has \"%s\", where only \"cursor\" and \"since\" can be set",
                             member->name.data);
    }
    return true;
}

static bool load_entry(struct cursor_file *file, const struct value *entry, struct error *err)
{
    struct text cursor = json_print(&file->arena, value_member(entry, "cursor"));
    struct text since = json_print(&file->arena, value_member(entry, "since"));
    const struct value *given = value_member(entry, "checksum");
    const char *right =
        arena_printf(&file->arena, "%016" PRIx64, checksum(entry->name, cursor, since));
    bool own = given && text_is(given->text, right);

    if (!check_members(entry, err))
        return false;

    const struct table *table = job_table(file->job, entry->name.data, err);

    /* Pawl's own entry for a table that has left the job is simply dropped. */
    if (!table)
        return own;

    struct entry *kept = &file->entries[table - file->job->tables];

    buffer_truncate(&kept->json, 0);
    kept->edit = own ? NULL : entry;
    if (own)
        write_own_entry(&kept->json, entry->name, cursor, since);
    else
        json_write(&kept->json, entry);
    return true;
}

/* The file is not synced, so a power cut can leave sectors of it zeroed, or cut it off after one.
 */
static bool is_torn(struct text text)
{
    static const char zeros[SECTOR_BYTES];

    for (size_t at = 0; at < text.length; at += SECTOR_BYTES) {
        if (memcmp(text.data + at, zeros, MIN(text.length - at, SECTOR_BYTES)) == 0)
            return true;
    }
    return text.length % SECTOR_BYTES == 0 && text_starts(text, OPENING "\n  \"") &&
           !memmem(text.data, text.length, "\n}}", 3);
}

static bool load_text(struct cursor_file *file, struct text text, struct error *err)
{
    if (text_starts(text, "\xEF\xBB\xBF"))
        text = text_after(text, 3);
    if (text_trim(text).length == 0)
        return true;
    if (text_find_invalid(text))
        return error_set(err, PAWL_BAD_CONFIG, "it is not UTF-8");

    const struct value *root = json_parse(&file->arena, text, JSON_WHOLE, err);
    const struct value *tables = value_member(root, "tables");

    if (!root)
        return false;
    if (!value_is(tables, VALUE_OBJECT))
        return error_set(err, PAWL_BAD_CONFIG, "it has no \"tables\" object");
    VALUE_FOR_EACH(entry, tables) {
        if (!load_entry(file, entry, err))
            return error_wrap(err, "the entry \"%s\"", entry->name.data);
    }
    return true;
}

bool cursor_file_load(struct cursor_file *file, struct error *err)
{
    AUTO(buffer_done) struct buffer contents = {0};

    if (!file->path)
        return true;
    if (!file_read(file->path, MAX_FILE_BYTES, &contents))
        return errno == ENOENT || error_set(err, errno == EFBIG ? PAWL_BAD_CONFIG : PAWL_STORAGE,
                                            "cannot read %s: %s", file->path, strerror(errno));

    struct text text = arena_copy(&file->arena, buffer_text(&contents));

    return load_text(file, text, err) || is_torn(text) ||
           error_set(err, PAWL_BAD_CONFIG,
                     "cursor file %s: %s. Correct it, or delete it to go on from the database's "
                     "own copy",
                     file->path, err->message);
}

const struct value *cursor_file_edit(const struct cursor_file *file, const struct table *table)
{
    return file->entries[table - file->job->tables].edit;
}

static bool has_edit(const struct cursor_file *file)
{
    for (size_t i = 0; i < file->job->table_count; i++) {
        if (file->entries[i].edit)
            return true;
    }
    return false;
}

static bool write_file(struct cursor_file *file, bool durable, struct error *err)
{
    AUTO(buffer_done) struct buffer json = {0};
    const char *before = "\n  ";

    buffer_add_string(&json, OPENING);
    for (size_t i = 0; i < file->job->table_count; i++) {
        if (file->entries[i].json.length == 0)
            continue;
        buffer_add_string(&json, before);
        json_write_string(&json, text_of(file->job->tables[i].name));
        buffer_printf(&json, ": %s", file->entries[i].json.data);
        before = ",\n  ";
    }
    buffer_add_string(&json, "\n}}\n");
    file->is_behind = false;
    if (file->job->table_count > FEW_TABLES)
        file->next_write = clock_steady() + (double)file->job->table_count * SECONDS_PER_TABLE;
    return file_replace(file->path, buffer_text(&json), 0666, durable, err);
}

bool cursor_file_save(struct cursor_file *file, const struct table *table, const char *cursor,
                      const char *since, struct error *err)
{
    struct entry *entry = &file->entries[table - file->job->tables];
    AUTO(buffer_done) struct buffer json = {0};

    write_own_entry(&json, text_of(table->name), text_of(cursor ? cursor : "null"),
                    text_of(since ? since : "null"));
    if (!file->path || text_equal(buffer_text(&json), buffer_text(&entry->json)))
        return true;

    /* A power cut must not lose an edit that waits, nor bring back one that was obeyed. */
    bool durable = has_edit(file);

    buffer_truncate(&entry->json, 0);
    buffer_add(&entry->json, buffer_text(&json));
    entry->edit = NULL;
    file->is_behind = true;
    return (!durable && clock_steady() < file->next_write) || write_file(file, durable, err);
}

bool cursor_file_catch_up(struct cursor_file *file, struct error *err)
{
    return !file->is_behind || write_file(file, false, err);
}
