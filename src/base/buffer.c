#include "base/buffer.h"

#include "base/memory.h"

#include <stdio.h>
#include <unistr.h>

void buffer_done(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

bool buffer_try_reserve(struct buffer *buffer, size_t extra)
{
    if (extra < buffer->capacity - buffer->length)
        return true;
    if (extra > SIZE_MAX / 2 - buffer->length)
        return false;

    size_t capacity = MAX(buffer->length + extra + 1, buffer->capacity / 2 * 3 + 64);
    char *data = realloc(buffer->data, capacity);

    if (!data)
        return false;
    data[buffer->length] = '\0';
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

char *buffer_extend(struct buffer *buffer, size_t count)
{
    if (!buffer_try_reserve(buffer, count))
        memory_exhausted();
    buffer->length += count;
    buffer->data[buffer->length] = '\0';
    return buffer->data + buffer->length - count;
}

void buffer_truncate(struct buffer *buffer, size_t length)
{
    if (length < buffer->length) {
        buffer->length = length;
        buffer->data[length] = '\0';
    }
}

void buffer_drop_front(struct buffer *buffer, size_t count)
{
    if (count > 0)
        memmove(buffer->data, buffer->data + count, buffer->length - count);
    buffer_truncate(buffer, buffer->length - count);
}

void buffer_add(struct buffer *buffer, struct text text)
{
    char *room = buffer_extend(buffer, text.length);

    if (text.length > 0)
        memcpy(room, text.data, text.length);
}

void buffer_add_string(struct buffer *buffer, const char *string)
{
    buffer_add(buffer, text_of(string));
}

void buffer_add_char(struct buffer *buffer, char c)
{
    *buffer_extend(buffer, 1) = c;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    buffer_vprintf(buffer, format, args);
    va_end(args);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list args)
{
    char *string = NULL;
    int length = vasprintf(&string, format, args);

    if (length < 0)
        memory_exhausted();
    buffer_add(buffer, (struct text){string, (size_t)length});
    free(string);
}

static bool moves_the_cursor(ucs4_t c)
{
    return (c >= 0x80 && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

void buffer_add_printable(struct buffer *buffer, struct text text)
{
    while (text.length > 0) {
        ucs4_t c = 0;
        int length = u8_mbtoucr(&c, (const uint8_t *)text.data, text.length);

        if (length < 0 || (c < ' ' && c != '\n') || c == 0x7F)
            buffer_printf(buffer, "\\x%02x", (unsigned char)text.data[0]);
        else if (c == '\n')
            buffer_add_string(buffer, "\\n");
        else if (moves_the_cursor(c))
            buffer_printf(buffer, "\\u%04x", c);
        else
            buffer_add(buffer, (struct text){text.data, (size_t)length});
        text = text_after(text, (size_t)MAX(length, 1));
    }
}

const char *buffer_string(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

struct text buffer_text(const struct buffer *buffer)
{
    return (struct text){buffer_string(buffer), buffer->length};
}

char *buffer_take(struct buffer *buffer)
{
    char *data = buffer->data ? buffer->data : memory_zeroed(1);

    *buffer = (struct buffer){0};
    return data;
}
