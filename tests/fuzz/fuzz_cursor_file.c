/* Input: the cursor file of a job with the tables a and b. */
#include "base/file.h"
#include "fuzz.h"
#include "store/state/cursor_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

DEFINE_AUTO(struct cursor_file, cursor_file_free)

static char folder[] = P_tmpdir "/pawl-fuzz-XXXXXX";
static char database[sizeof(folder) + 16], path[sizeof(database) + 16];

static void clean_up(void)
{
    unlink(path);
    rmdir(folder);
}

static void set_up(void)
{
    REQUIRE(mkdtemp(folder) && atexit(clean_up) == 0);
    snprintf(database, sizeof(database), "%s/job.db", folder);
    snprintf(path, sizeof(path), "%s.cursor.json", database);
}

/* Saving a's entry, with any value in it, makes it pawl's own and leaves b's edit waiting. */
static void check_saving(struct cursor_file *file, const struct pawl_job *job)
{
    AUTO(arena_done) struct arena arena = {0};
    AUTO(cursor_file_free_at) struct cursor_file *again = cursor_file_new(database, job);
    const struct table *a = &job->tables[0];
    const struct table *b = &job->tables[1];
    const struct value *edit = cursor_file_edit(file, a);
    struct error err;

    REQUIRE(cursor_file_save(file, a, json_print(&arena, value_member(edit, "cursor")).data,
                             json_print(&arena, value_member(edit, "since")).data, &err));
    REQUIRE(cursor_file_load(again, &err));
    REQUIRE(!cursor_file_edit(again, a));
    REQUIRE(fuzz_same_value(cursor_file_edit(file, b), cursor_file_edit(again, b)));
}

void fuzz_one(struct text input)
{
    static const struct table tables[] = {{.name = "a"}, {.name = "b"}};
    static const struct pawl_job job = {"job.json", .tables = tables, .table_count = 2};
    struct error err;

    if (!path[0])
        set_up();

    /* Some file systems wait for the disk when a rename replaces a file. */
    unlink(path);
    REQUIRE(file_replace(path, input, 0600, false, &err));

    AUTO(cursor_file_free_at) struct cursor_file *file = cursor_file_new(database, &job);
    bool loaded = cursor_file_load(file, &err);

    REQUIRE(loaded || (err.status == PAWL_BAD_CONFIG && strstr(err.message, path)));
    if (loaded)
        check_saving(file, &job);
}
