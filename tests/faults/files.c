/* The calls by which SQLite and pawl use files. */
#include "shim.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_DESCRIPTORS = 1024 };

static bool watched[MAX_DESCRIPTORS];

static bool is_watched(int fd)
{
    return fd >= 0 && fd < MAX_DESCRIPTORS && watched[fd];
}

/* The name of a file in the folder, "." for the folder itself, and otherwise NULL. */
static const char *name_of(const char *path)
{
    const char *folder = getenv("FAULT_FOLDER");

    if (!folder || strncmp(path, folder, strlen(folder)) != 0)
        return NULL;
    path += strlen(folder);
    return *path ? path + 1 : ".";
}

static bool strikes(const char *operation, bool needs_space)
{
    enum fault_kind kind = plan_kind();

    return (kind == FAULT_CRASH || kind == FAULT_ERROR || (kind == FAULT_FULL && needs_space)) &&
           plan_strikes(operation);
}

static int fail(void)
{
    if (plan_kind() == FAULT_CRASH)
        raise(SIGKILL);
    errno = plan_kind() == FAULT_FULL ? ENOSPC : EIO;
    return -1;
}

int open64(const char *path, int flags, ...)
{
    const char *name = name_of(path);
    va_list args;

    va_start(args, flags);
    mode_t mode = flags & O_CREAT ? va_arg(args, mode_t) : 0;
    va_end(args);

    if (name && strikes("open", (flags & O_CREAT) && access(path, F_OK) != 0))
        return fail();

    int fd = REAL(open64)(path, flags, mode);

    if (name && fd >= 0 && fd < MAX_DESCRIPTORS) {
        watched[fd] = true;
        plan_trace(NULL, 0, "open %d %s", fd, name);
    }
    return fd;
}

/* Linux releases the descriptor even when it reports a failure. */
int close(int fd)
{
    if (!is_watched(fd))
        return REAL(close)(fd);
    watched[fd] = false;

    int result = REAL(close)(fd);

    return strikes("close", false) ? fail() : result;
}

ssize_t read(int fd, void *data, size_t size)
{
    return is_watched(fd) && strikes("read", false) ? fail() : REAL(read)(fd, data, size);
}

ssize_t pread64(int fd, void *data, size_t size, off64_t offset)
{
    return is_watched(fd) && strikes("read", false) ? fail()
                                                    : REAL(pread64)(fd, data, size, offset);
}

/* A write that fails leaves its first half behind. */
ssize_t pwrite64(int fd, const void *data, size_t size, off64_t offset)
{
    if (!is_watched(fd))
        return REAL(pwrite64)(fd, data, size, offset);

    bool struck = strikes("write", true);
    ssize_t count = REAL(pwrite64)(fd, data, struck ? size / 2 : size, offset);

    if (count > 0)
        plan_trace(data, (size_t)count, "write %d %lld %zd", fd, (long long)offset, count);
    return struck ? fail() : count;
}

ssize_t write(int fd, const void *data, size_t size)
{
    if (!is_watched(fd))
        return REAL(write)(fd, data, size);

    ssize_t count = pwrite64(fd, data, size, lseek(fd, 0, SEEK_CUR));

    if (count > 0)
        lseek(fd, count, SEEK_CUR);
    return count;
}

int ftruncate64(int fd, off64_t size)
{
    if (!is_watched(fd))
        return REAL(ftruncate64)(fd, size);
    if (strikes("truncate", false))
        return fail();
    plan_trace(NULL, 0, "truncate %d %lld", fd, (long long)size);
    return REAL(ftruncate64)(fd, size);
}

/* The trace says what a power cut would keep, so the real disk need not be waited for. */
int fsync(int fd)
{
    if (!is_watched(fd))
        return REAL(fsync)(fd);
    if (strikes("sync", true))
        return fail();
    plan_trace(NULL, 0, "sync %d", fd);
    return 0;
}

int fdatasync(int fd)
{
    return fsync(fd);
}

int unlink(const char *path)
{
    if (name_of(path) && strikes("unlink", false))
        return fail();

    int result = REAL(unlink)(path);

    if (name_of(path) && result == 0)
        plan_trace(NULL, 0, "unlink %s", name_of(path));
    return result;
}

int rename(const char *from, const char *to)
{
    if (name_of(to) && strikes("rename", true))
        return fail();

    int result = REAL(rename)(from, to);

    if (name_of(to) && result == 0)
        plan_trace(NULL, 0, "rename %s %s", name_of(from), name_of(to));
    return result;
}

/* Only as an exchange, which is all that pawl uses it for. */
int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
    if (name_of(to) && strikes("exchange", false))
        return fail();

    int result = REAL(renameat2)(from_folder, from, to_folder, to, flags);

    if (name_of(to) && result == 0)
        plan_trace(NULL, 0, "exchange %s %s", name_of(from), name_of(to));
    return result;
}
