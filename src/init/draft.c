#include "init/draft.h"

#include "base/json.h"

void draft_put(struct arena *arena, struct value *object, const char *name, const char *string)
{
    value_put(arena, object, name, string ? value_string(arena, text_of(string)) : NULL);
}

/* As people write it, with a space after each comma and colon. */
static void add_spaced(struct buffer *out, const struct value *value)
{
    bool named = value->type == VALUE_OBJECT;

    if (!value_is_container(value)) {
        json_write(out, value);
        return;
    }
    buffer_add_char(out, named ? '{' : '[');
    VALUE_FOR_EACH(child, value) {
        if (named) {
            json_write_string(out, child->name);
            buffer_add_string(out, ": ");
        }
        add_spaced(out, child);
        buffer_add_string(out, child->next ? ", " : "");
    }
    buffer_add_char(out, named ? '}' : ']');
}

void draft_write(const struct draft *draft, bool for_probe, struct buffer *out)
{
    AUTO(arena_done) struct arena arena = {0};
    AUTO(buffer_done) struct buffer line = {0};
    struct value *settings = value_new(&arena, VALUE_OBJECT);

    draft_put(&arena, settings, "url", draft->url);
    value_put(&arena, settings, "headers", draft->headers);
    value_put(&arena, settings, "auth", draft->auth);
    draft_put(&arena, settings, "format", draft->format);
    draft_put(&arena, settings, "encoding", draft->encoding);
    draft_put(&arena, settings, "records", draft->records);
    value_put(&arena, settings, "fields", draft->fields);
    value_put(&arena, settings, "columns", draft->columns);
    draft_put(&arena, settings, "key", for_probe ? "_hash" : draft->key);
    value_put(&arena, settings, "paginate", draft->paginate);

    buffer_add_string(out, "{\n");
    if (for_probe)
        buffer_add_string(out, "\"retry\": {\"attempts\": 3, \"delay\": 0.5, \"max_wait\": 60},");
    buffer_add_string(out, "  \"tables\": {\n    ");
    json_write_string(out, text_of(draft->table));
    buffer_add_string(out, ": {\n");
    VALUE_FOR_EACH(setting, settings) {
        buffer_truncate(&line, 0);
        buffer_printf(&line, "      \"%s\": ", setting->name.data);
        add_spaced(&line, setting);

        /* The server chose some of these names, and the job may go to a terminal. */
        buffer_add_printable(out, buffer_text(&line));
        buffer_add_string(out, setting->next ? ",\n" : "\n");
    }
    buffer_add_string(out, "    }\n  }\n}\n");
}
