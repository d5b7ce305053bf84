/* The hosts that one run knows. All zero is an empty set. */
#pragma once

#include "net/throttle/host.h"

/* Past this many unused hosts the oldest are forgotten, unless they have a wait to keep. */
#define HOSTS_IDLE_LIMIT 4096

struct hosts {
    void *tree;
    TAILQ_HEAD(, host) idle;
    size_t idle_count;
};

void hosts_done(struct hosts *hosts);

/* Finds or adds the host, which stays until each hosts_use is matched by a hosts_release. */
struct host *hosts_use(struct hosts *hosts, const char *origin);

/* Does nothing for NULL. */
void hosts_release(struct hosts *hosts, struct host *host, double now);
