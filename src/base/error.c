#include "base/error.h"

#include "base/buffer.h"

#include <stdarg.h>
#include <string.h>

static void keep_message(struct error *err, const struct buffer *message)
{
    struct text kept = text_head(buffer_text(message), sizeof(err->message) - 1);

    memcpy(err->message, kept.data, kept.length);
    err->message[kept.length] = '\0';
}

void error_format(struct error *err, enum pawl_status status, const char *format, ...)
{
    AUTO(buffer_done) struct buffer message = {0};
    va_list args;

    va_start(args, format);
    buffer_vprintf(&message, format, args);
    va_end(args);
    err->status = status;
    keep_message(err, &message);
}

void error_prepend(struct error *err, const char *format, ...)
{
    AUTO(buffer_done) struct buffer message = {0};
    va_list args;

    va_start(args, format);
    buffer_vprintf(&message, format, args);
    va_end(args);
    buffer_printf(&message, ": %s", err->message);
    keep_message(err, &message);
}
