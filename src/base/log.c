#include "base/log.h"

#include "base/buffer.h"

void log_say(const struct log *log, enum pawl_level level, const char *format, ...)
{
    AUTO(buffer_done) struct buffer message = {0};
    va_list args;

    if (!log || !log->write || level > log->level)
        return;
    va_start(args, format);
    buffer_vprintf(&message, format, args);
    va_end(args);
    log->write(log->context, level, buffer_string(&message));
}
