/* A connection that can reach nothing, and that stops at its limits. */
#include "base/memory.h"
#include "expr/sql/private.h"

#include <pthread.h>
#include <strings.h>

#define NO_FILES "pawl-no-files"

enum { OPERATIONS_PER_STEP = 16, STEPS_BETWEEN_CHECKS = 8, MAX_LIKE_PATTERN = 1000 };

static int refuse_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                       int *out_flags) // NOLINT(readability-non-const-parameter)
{
    (void)vfs, (void)name, (void)flags, (void)out_flags;
    file->pMethods = NULL;
    return SQLITE_CANTOPEN;
}

/* A sort or a subquery that outgrows SQLite's cache goes on in a temporary file. So a file system
 * in which nothing opens also bounds its memory. */
static void register_no_files(void)
{
    static sqlite3_vfs no_files;

    no_files = *(sqlite3_vfs *)memory_check(sqlite3_vfs_find(NULL));
    no_files.zName = NO_FILES;
    no_files.xOpen = refuse_file;
    sqlite3_vfs_register(&no_files, false);
}

static bool starts(const char *name, const char *prefix)
{
    return strncasecmp(name, prefix, strlen(prefix)) == 0;
}

static int authorize(void *context, int action, const char *table, const char *name,
                     const char *database, const char *view)
{
    bool allowed = action == SQLITE_SELECT || action == SQLITE_RECURSIVE;

    (void)context, (void)database, (void)view;
    if (action == SQLITE_FUNCTION)
        allowed = !starts(name, "load_extension") && !starts(name, "fts") &&
                  !starts(name, "rtree") && !starts(name, "sqlite_log");
    if (action == SQLITE_READ)
        allowed = !starts(table, "sqlite_") && !starts(table, "pragma_");
    return allowed ? SQLITE_OK : SQLITE_DENY;
}

static int watch_clock(void *limit)
{
    return work_is_over(limit, STEPS_BETWEEN_CHECKS);
}

void sandbox_open(struct sandbox *sandbox)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static const char *modules[] = {"json_each", "json_tree", NULL};

    /* json_each declares itself on first use, which the authorizer would take for a write. */
    static const char setup[] = "PRAGMA temp_store = FILE; PRAGMA cache_size = -32768;"
                                "SELECT 1 FROM json_each('[]'), json_tree('[]')";

    pthread_once(&once, register_no_files);
    if (sqlite3_open_v2(":memory:", &sandbox->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        NO_FILES) != SQLITE_OK ||
        sqlite3_exec(sandbox->db, setup, NULL, NULL, NULL) != SQLITE_OK)
        memory_exhausted();
    sqlite3_drop_modules(sandbox->db, modules);
    sqlite3_db_config(sandbox->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_limit(sandbox->db, SQLITE_LIMIT_LENGTH, SQL_MAX_VALUE);
    sqlite3_limit(sandbox->db, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, MAX_LIKE_PATTERN);
    sqlite3_set_authorizer(sandbox->db, authorize, NULL);
    sqlite3_progress_handler(sandbox->db, OPERATIONS_PER_STEP, watch_clock, &sandbox->work);
    sandbox_add_functions(sandbox);
}

void sandbox_close(struct sandbox *sandbox)
{
    sqlite3_close(sandbox->db);
    arena_done(&sandbox->regex_arena);
}

const char *sandbox_problem(const struct sandbox *sandbox)
{
    switch (sqlite3_errcode(sandbox->db)) {
    case SQLITE_NOMEM:
        memory_exhausted();
    case SQLITE_INTERRUPT:
        return "it ran for more than the limit of 2 seconds";
    case SQLITE_TOOBIG:
        return "a value is larger than the limit of 64 MiB";
    case SQLITE_CANTOPEN:
        return "a sort or subquery needs more than its limit of memory";
    case SQLITE_AUTH:
        return "an expression can read no table";
    default:
        return sandbox->failure.status != PAWL_OK ? sandbox->failure.message
                                                  : sqlite3_errmsg(sandbox->db);
    }
}
