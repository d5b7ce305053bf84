#include "net/throttle/hosts.h"

#include "base/memory.h"

#include <search.h>

static int compare_origins(const void *a, const void *b)
{
    return strcmp(((const struct host *)a)->origin, ((const struct host *)b)->origin);
}

static void free_host(void *host)
{
    free(((struct host *)host)->origin);
    free(host);
}

void hosts_done(struct hosts *hosts)
{
    tdestroy(hosts->tree, free_host);
    *hosts = (struct hosts){0};
}

static void add_idle(struct hosts *hosts, struct host *host)
{
    if (hosts->idle_count++ == 0)
        TAILQ_INIT(&hosts->idle);
    TAILQ_INSERT_TAIL(&hosts->idle, host, idle);
}

static void remove_idle(struct hosts *hosts, struct host *host)
{
    TAILQ_REMOVE(&hosts->idle, host, idle);
    hosts->idle_count--;
}

struct host *hosts_use(struct hosts *hosts, const char *origin)
{
    struct host wanted = {.origin = (char *)origin};
    struct host **found = tfind(&wanted, &hosts->tree, compare_origins);
    struct host *host = found ? *found : memory_zeroed(sizeof(*host));

    if (!found) {
        host->origin = memory_strdup(origin);
        memory_check(tsearch(host, &hosts->tree, compare_origins));
    } else if (host->users == 0) {
        remove_idle(hosts, host);
    }
    host->users++;
    return host;
}

static void forget_oldest(struct hosts *hosts, double now)
{
    struct host *oldest = TAILQ_FIRST(&hosts->idle);

    remove_idle(hosts, oldest);
    if (oldest->wait_until > now || oldest->open_until > now) {
        add_idle(hosts, oldest);
    } else {
        tdelete(oldest, &hosts->tree, compare_origins);
        free_host(oldest);
    }
}

void hosts_release(struct hosts *hosts, struct host *host, double now)
{
    if (!host || --host->users > 0)
        return;
    add_idle(hosts, host);

    /* Two for each one added, so that the list shrinks again once waits have passed. */
    for (int i = 0; i < 2 && hosts->idle_count > HOSTS_IDLE_LIMIT; i++)
        forget_oldest(hosts, now);
}
