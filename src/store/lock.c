/* The lock is on a file of its own: closing any descriptor of the database would drop SQLite's. */
#include "store/store.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct store_lock {
    int descriptor;
};

static char *lock_path(const char *database)
{
    AUTO(free_at) char *real = realpath(database, NULL);

    if (!real && errno == ENOMEM)
        memory_exhausted();
    return memory_printf("%s.lock", real ? real : database);
}

static int open_lock_file(const char *database, int flags)
{
    AUTO(free_at) char *path = lock_path(database);

    return open(path, flags | O_CLOEXEC, 0666);
}

struct store_lock *store_lock(const char *database, struct error *err)
{
    struct flock whole = {.l_type = F_WRLCK};
    int descriptor = open_lock_file(database, O_RDWR | O_CREAT);

    if (descriptor >= 0 && fcntl(descriptor, F_OFD_SETLK, &whole) == 0) {
        struct store_lock *lock = memory_zeroed(sizeof(*lock));

        lock->descriptor = descriptor;
        return lock;
    }
    if (descriptor >= 0 && (errno == EAGAIN || errno == EACCES))
        error_format(err, PAWL_PAUSED, "already running: another run is writing to %s", database);
    else
        error_format(err, PAWL_STORAGE,
                     "cannot lock %s: %s. Check that its folder exists and is writable, or name "
                     "another file with --db",
                     database, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return NULL;
}

void store_unlock(struct store_lock *lock)
{
    close(lock->descriptor);
    free(lock);
}

bool store_lock_covers(const struct store_lock *lock, const char *database)
{
    AUTO(free_at) char *path = lock_path(database);
    struct stat held, named;

    return lock && fstat(lock->descriptor, &held) == 0 && stat(path, &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

bool store_is_locked(const char *database)
{
    struct flock whole = {.l_type = F_RDLCK};
    int descriptor = open_lock_file(database, O_RDONLY);

    if (descriptor < 0)
        return false;

    bool locked = fcntl(descriptor, F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;

    close(descriptor);
    return locked;
}
