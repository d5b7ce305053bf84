#include "net/browser/devtools.h"

#include "base/json.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/socket.h>

enum { READ_SIZE = 64 * 1024, READS_PER_PUMP = 64 };

void devtools_done(struct devtools *devtools)
{
    buffer_done(&devtools->out);
    buffer_done(&devtools->in);
    *devtools = (struct devtools){0};
}

int64_t devtools_call(struct devtools *devtools, const char *session, const char *method,
                      const char *params, ...)
{
    struct buffer *out = &devtools->out;
    va_list args;

    devtools->last_id = devtools->last_id % INT32_MAX + 1;
    buffer_printf(out, "{\"id\":%" PRId64 ",\"method\":\"%s\",", devtools->last_id, method);
    if (session)
        buffer_printf(out, "\"sessionId\":\"%s\",", session);
    buffer_add_string(out, "\"params\":");
    va_start(args, params);
    for (const char *c = params; *c; c++) {
        if (*c != '%')
            buffer_add_char(out, *c);
        else if (*++c == 's')
            json_write_string(out, text_of(va_arg(args, const char *)));
        else
            json_write(out, va_arg(args, const struct value *));
    }
    va_end(args);
    buffer_add(out, TEXT("}\0"));
    return devtools->last_id;
}

static void send_some(struct devtools *devtools)
{
    while (devtools->sent < devtools->out.length) {
        struct text rest = text_after(buffer_text(&devtools->out), devtools->sent);
        ssize_t count = send(devtools->socket, rest.data, rest.length, MSG_DONTWAIT | MSG_NOSIGNAL);

        if (count < 0)
            return; /* reading shows whether the other end has gone */
        devtools->sent += (size_t)count;
    }
    buffer_done(&devtools->out);
    devtools->sent = 0;
}

bool devtools_pump(struct devtools *devtools)
{
    struct buffer *in = &devtools->in;

    send_some(devtools);
    if (devtools->taken > 0) {
        memmove(in->data, in->data + devtools->taken, in->length - devtools->taken);
        buffer_truncate(in, in->length - devtools->taken);
        devtools->looked -= devtools->taken;
        devtools->taken = 0;
    }
    for (int i = 0; i < READS_PER_PUMP; i++) {
        size_t before = in->length;
        ssize_t count =
            recv(devtools->socket, buffer_extend(in, READ_SIZE), READ_SIZE, MSG_DONTWAIT);

        buffer_truncate(in, before + (size_t)MAX(count, 0));
        if (count <= 0)
            return count < 0 && (errno == EAGAIN || errno == EINTR);
    }
    return true;
}

const struct value *devtools_next(struct devtools *devtools, struct arena *arena)
{
    struct text in = buffer_text(&devtools->in);
    const char *end = NULL;

    while ((end = memchr(in.data + devtools->looked, '\0', in.length - devtools->looked))) {
        const char *start = in.data + devtools->taken;
        struct error ignored; /* a reply that is lost this way ends in a timeout */
        const struct value *message =
            json_parse(arena, (struct text){start, (size_t)(end - start)}, JSON_WHOLE, &ignored);

        devtools->taken = devtools->looked = (size_t)(end - in.data) + 1;
        if (message)
            return message;
    }
    devtools->looked = in.length;
    return NULL;
}

const char *devtools_string(const struct value *object, const char *name)
{
    const struct value *member = value_member(object, name);

    return member ? member->text.data : "";
}
