/* Chromium's DevTools protocol over a socket: JSON messages that each end in a NUL. Nothing here
 * blocks. All zero but for socket is a new connection. */
#pragma once

#include "base/buffer.h"
#include "base/value.h"

struct devtools {
    int socket;
    int64_t last_id;
    struct buffer out, in;
    size_t sent;          /* of out */
    size_t taken, looked; /* of in: handed on, and searched for a NUL */
};

/* Leaves the socket open. */
void devtools_done(struct devtools *devtools);

/* Queues a command, and returns the id that its reply will have. session is NULL for the browser
 * itself. params is JSON in which each %s stands for the next argument, a string, and each %v for
 * a struct value. */
int64_t devtools_call(struct devtools *devtools, const char *session, const char *method,
                      const char *params, ...);

/* Writes and reads as much as can be. False once the other end has gone. */
MUST_USE bool devtools_pump(struct devtools *devtools);

/* The next whole message, which lasts until devtools_pump; NULL if there is none. */
const struct value *devtools_next(struct devtools *devtools, struct arena *arena);

/* The string or number in a member; "" if there is none. */
const char *devtools_string(const struct value *object, const char *name);
