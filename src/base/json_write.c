/* Values to JSON text. Not cJSON's printer, which rounds numbers and stops at a NUL. */
#include "base/json.h"

/* cJSON_Minify loses its place after a string that ends in a backslash. */
static void write_without_spaces(struct buffer *out, struct text json)
{
    size_t dense = 0;

    while (dense < json.length && (unsigned char)json.data[dense] > ' ')
        dense++;
    if (dense == json.length) {
        buffer_add(out, json);
        return;
    }

    char *to = buffer_extend(out, json.length);
    bool quoted = false;

    for (size_t i = 0; i < json.length; i++) {
        char c = json.data[i];

        if (quoted || (unsigned char)c > ' ')
            *to++ = c;
        if (c == '\\')
            *to++ = json.data[++i];
        quoted ^= c == '"';
    }
    buffer_truncate(out, (size_t)(to - out->data));
}

static void write_container(struct buffer *out, const struct value *container)
{
    bool named = container->type == VALUE_OBJECT;

    buffer_add_char(out, named ? '{' : '[');
    VALUE_FOR_EACH(child, container) {
        if (child != container->child)
            buffer_add_char(out, ',');
        if (named) {
            json_write_string(out, child->name);
            buffer_add_char(out, ':');
        }
        json_write(out, child);
    }
    buffer_add_char(out, named ? '}' : ']');
}

void json_write(struct buffer *out, const struct value *value)
{
    if (!value)
        buffer_add_string(out, "null");
    else if (value->source.length > 0)
        write_without_spaces(out, value->source);
    else if (value_is_container(value))
        write_container(out, value);
    else if (value->type == VALUE_STRING)
        json_write_string(out, value->text);
    else
        buffer_add(out, value->text);
}

struct text json_print(struct arena *arena, const struct value *value)
{
    AUTO(buffer_done) struct buffer json = {0};

    json_write(&json, value);
    return arena_copy(arena, buffer_text(&json));
}

struct text json_plain(struct arena *arena, const struct value *value)
{
    return !value || value_is_container(value) ? json_print(arena, value) : value->text;
}

const struct value *json_copy(struct arena *arena, const struct value *value)
{
    if (!value)
        return NULL;

    struct value folded = {.folded = true, .name = TEXT(""), .source = json_print(arena, value)};

    return json_unfold(arena, &folded, JSON_WHOLE);
}
