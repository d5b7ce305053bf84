/* Growing bytes. All zero is an empty buffer; once written to, data ends in a NUL. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <stdarg.h>

struct buffer {
    char *data;
    size_t length, capacity;
};

void buffer_done(struct buffer *buffer);

/* Makes room for extra more bytes and a NUL. False if there is no memory for them: for sizes that
 * a server controls, where that is an ordinary failure. */
MUST_USE bool buffer_try_reserve(struct buffer *buffer, size_t extra);

/* Lengthens the buffer by count bytes, and returns them for the caller to fill. */
char *buffer_extend(struct buffer *buffer, size_t count);

void buffer_truncate(struct buffer *buffer, size_t length);
void buffer_drop_front(struct buffer *buffer, size_t count);
void buffer_add(struct buffer *buffer, struct text text);
void buffer_add_string(struct buffer *buffer, const char *string);
void buffer_add_char(struct buffer *buffer, char c);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

/* Adds text as one line that is safe on a terminal: control characters, direction overrides and
 * bytes that are not UTF-8 become backslash escapes. */
void buffer_add_printable(struct buffer *buffer, struct text text);

/* The contents, borrowed until the next change. Never NULL. */
const char *buffer_string(const struct buffer *buffer);
struct text buffer_text(const struct buffer *buffer);

/* Hands the contents to the caller to free, and leaves the buffer empty. Never NULL. */
char *buffer_take(struct buffer *buffer);
