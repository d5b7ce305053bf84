/* Values to JSON text. Not cJSON's printer, which rounds numbers and stops at a NUL. */
#include "base/json.h"

#include "base/number.h"

/* Copies JSON in runs, with some of its parts replaced. */
struct copier {
    struct buffer *out;
    const char *copied, *end;
};

static void leave_out(struct copier *copier, const char *at, size_t length)
{
    buffer_add(copier->out, (struct text){copier->copied, (size_t)(at - copier->copied)});
    copier->copied = at + length;
}

/* Returns its closing quote. */
static const char *copy_string(struct copier *copier, const char *at)
{
    for (at++; *at != '"'; at += *at == '\\' ? 2 : 1) {
        if ((unsigned char)*at < ' ') {
            leave_out(copier, at, 1);
            buffer_printf(copier->out, "\\u%04x", *at);
        }
    }
    return at;
}

size_t json_non_finite_length(struct text text)
{
    static const char *const spellings[] = {"NaN", "Infinity", "-Infinity"};

    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (text_starts(text, spellings[i]))
            return strlen(spellings[i]);
    }
    return 0;
}

/* Returns its last character. */
static const char *copy_number(struct copier *copier, const char *at)
{
    struct text spelling = {at, number_length((struct text){at, (size_t)(copier->end - at)})};
    size_t valid = spelling.length;

    while (at + spelling.length < copier->end && at[spelling.length] > ' ' &&
           at[spelling.length] != ',' && at[spelling.length] != ']' && at[spelling.length] != '}')
        spelling.length++;
    if (spelling.length > valid) {
        leave_out(copier, at, spelling.length);
        if (json_non_finite_length(spelling) == 0)
            json_write_string(copier->out, spelling);
        else
            buffer_add_string(copier->out, "null");
    }
    return at + spelling.length - 1;
}

/* Drops white space, and mends what cJSON lets pass but SQLite's JSON functions would choke on: a
 * control character in a string, and a number such as 007. */
static void write_source(struct buffer *out, struct text json)
{
    struct copier copier = {out, json.data, json.data + json.length};

    for (const char *at = json.data; at < copier.end; at++) {
        if (*at == '"')
            at = copy_string(&copier, at);
        else if ((unsigned char)*at <= ' ')
            leave_out(&copier, at, 1);
        else if (*at == '-' || (*at >= '0' && *at <= '9') || *at == 'N' || *at == 'I')
            at = copy_number(&copier, at);
    }
    leave_out(&copier, copier.end, 0);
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
        write_source(out, value->source);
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
