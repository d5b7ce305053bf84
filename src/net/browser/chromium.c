#include "net/browser/chromium.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define FOLDER_PREFIX "pawl-browser-"
#define OUTPUT_FILE "output"

enum { CHANNEL_IN = 3, CHANNEL_OUT = 4, OUTPUT_LIMIT = 1024 * 1024, OUTPUT_QUOTED = 400 };

struct chromium {
    char *program, *folder;
    int folder_lock, channel;
    pid_t pid;
};

static const char *const flags[] = {
    "--headless",
    "--remote-debugging-pipe",
    "--user-data-dir=profile",
    "--host-resolver-rules=MAP * ~NOTFOUND", /* addresses too */
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--blink-settings=imagesEnabled=false",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-crash-reporter",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--mute-audio",
    "--no-first-run",
    "--no-startup-window",
};

static const char *setting_or(const char *name, const char *otherwise)
{
    const char *value = getenv(name);

    return value && *value ? value : otherwise;
}

/* An absolute path, for the caller to free; NULL if there is none. Links are kept, as some
 * programs go by the name that they were called by. */
static char *find_program(const char *name)
{
    AUTO(free_at) char *here = get_current_dir_name();
    AUTO(free_at)
    char *folders = memory_strdup(strchr(name, '/') ? "." : setting_or("PATH", "/usr/bin"));
    char *rest = folders;

    for (const char *folder; (folder = strsep(&rest, ":"));) {
        AUTO(free_at)
        char *path =
            name[0] == '/'
                ? memory_strdup(name)
                : memory_printf("%s/%s/%s", folder[0] == '/' || !here ? "" : here, folder, name);

        if (access(path, X_OK) == 0)
            return TAKE(path);
    }
    return NULL;
}

static char *find_browser(const char *program, struct error *err)
{
    static const char *const names[] = {"chromium", "chromium-browser", "google-chrome"};
    char *path = program ? find_program(program) : NULL;

    for (size_t i = 0; i < COUNT_OF(names) && !program && !path; i++)
        path = find_program(names[i]);
    if (!path)
        error_format(
            err, PAWL_BAD_CONFIG,
            "\"render\" needs Chromium, but \"%s\" was not found. Install it (on Debian: apt "
            "install chromium), or give its path as \"render\": {\"browser\": …}",
            program ? program : names[0]);
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    remove(path);
    return 0;
}

static void remove_folder(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* Removes what killed runs left. A folder is locked before its output file is made. */
static void sweep_folders(const char *parent)
{
    AUTO(free_at) char *pattern = memory_printf("%s/" FOLDER_PREFIX "??????", parent);
    AUTO(globfree) glob_t found = {0};

    if (glob(pattern, GLOB_NOSORT, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        int folder = open_folder(found.gl_pathv[i]);
        struct stat status;

        if (folder < 0)
            continue;
        if (fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
            faccessat(folder, OUTPUT_FILE, F_OK, 0) == 0 && flock(folder, LOCK_EX | LOCK_NB) == 0)
            remove_folder(found.gl_pathv[i]);
        close(folder);
    }
}

static bool make_folder(struct chromium *chromium, struct error *err)
{
    const char *parent = setting_or("TMPDIR", "/tmp");
    AUTO(free_at) char *pattern = memory_printf("%s/" FOLDER_PREFIX "XXXXXX", parent);

    sweep_folders(parent);
    if (mkdtemp(pattern) && (chromium->folder = realpath(pattern, NULL)))
        chromium->folder_lock = open_folder(chromium->folder);
    if (chromium->folder_lock < 0 || flock(chromium->folder_lock, LOCK_EX) != 0)
        return error_set(err, PAWL_STORAGE,
                         "cannot make a folder for the browser in %s: %s; set TMPDIR", parent,
                         strerror(errno));
    return true;
}

/* Runs between fork and exec, where only system calls are safe. */
static _Noreturn void become_browser(const struct chromium *chromium, pid_t parent, int channel,
                                     const char *const *arguments, const char *const *environment)
{
    sigset_t none;

    sigemptyset(&none);
    channel = fcntl(channel, F_DUPFD_CLOEXEC, CHANNEL_OUT + 1);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent || setsid() < 0 ||
        fchdir(chromium->folder_lock) != 0 || sigprocmask(SIG_SETMASK, &none, NULL) != 0 ||
        dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) < 0 ||
        dup2(open(OUTPUT_FILE, O_WRONLY | O_CREAT, 0600), STDOUT_FILENO) < 0 ||
        dup2(STDOUT_FILENO, STDERR_FILENO) < 0 || dup2(channel, CHANNEL_IN) < 0 ||
        dup2(channel, CHANNEL_OUT) < 0)
        _exit(EXIT_FAILURE);
    closefrom(CHANNEL_OUT + 1);
    execve(chromium->program, (char *const *)arguments, (char *const *)environment);
    _exit(EXIT_FAILURE);
}

static bool spawn(struct chromium *chromium, struct error *err)
{
    AUTO(free_at) char *home = memory_printf("HOME=%s", chromium->folder);
    AUTO(free_at) char *path = memory_printf("PATH=%s", setting_or("PATH", "/usr/bin"));

    /* TMPDIR is relative because it holds a socket, whose path has to be short. */
    const char *environment[] = {home, path, "TMPDIR=.", "LANG=C.UTF-8", NULL};
    const char *arguments[COUNT_OF(flags) + 3] = {chromium->program};
    pid_t parent = getpid();
    int ends[2];

    memcpy(arguments + 1, flags, sizeof(flags));
    if (geteuid() == 0)
        arguments[COUNT_OF(flags) + 1] = "--no-sandbox"; /* or it refuses to start */
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(err, PAWL_NO_MEMORY, "cannot start the browser: %s", strerror(errno));
    chromium->channel = ends[0];
    chromium->pid = fork();
    if (chromium->pid == 0)
        become_browser(chromium, parent, ends[1], arguments, environment);
    if (chromium->pid < 0)
        error_format(err, PAWL_NO_MEMORY, "cannot start the browser: %s", strerror(errno));
    close(ends[1]);
    return chromium->pid > 0;
}

struct chromium *chromium_start(const char *program, struct error *err)
{
    AUTO(chromium_free_at) struct chromium *chromium = memory_zeroed(sizeof(*chromium));

    chromium->folder_lock = chromium->channel = -1;
    chromium->program = find_browser(program, err);
    if (!chromium->program || !make_folder(chromium, err) || !spawn(chromium, err))
        return NULL;
    return TAKE(chromium);
}

void chromium_free(struct chromium *chromium)
{
    if (!chromium)
        return;
    if (chromium->pid > 0) {
        kill(chromium->pid, SIGKILL); /* it may not lead its group yet */
        kill(-chromium->pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(chromium->pid, NULL, 0));
    }
    if (chromium->folder)
        remove_folder(chromium->folder);
    if (chromium->folder_lock >= 0)
        close(chromium->folder_lock);
    if (chromium->channel >= 0)
        close(chromium->channel);
    free(chromium->folder);
    free(chromium->program);
    free(chromium);
}

int chromium_channel(const struct chromium *chromium)
{
    return chromium->channel;
}

void chromium_explain_exit(const struct chromium *chromium, struct error *err)
{
    AUTO(free_at) char *path = memory_printf("%s/" OUTPUT_FILE, chromium->folder);
    AUTO(buffer_done) struct buffer output = {0};
    struct text said =
        file_read(path, OUTPUT_LIMIT, &output) ? text_trim(buffer_text(&output)) : TEXT("");

    said = text_after(said, said.length - MIN(said.length, OUTPUT_QUOTED));
    error_format(err, PAWL_UNAVAILABLE, "the browser (%s) has stopped%s%.*s", chromium->program,
                 said.length > 0 ? "; its last words: " : " without a word; is it Chromium?",
                 TEXT_ARGS(said));
}
