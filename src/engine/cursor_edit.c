#include "engine/cursor_edit.h"

#include "base/json.h"
#include "engine/listing.h"
#include "engine/next_page.h"
#include "engine/watermark.h"

/* A person may write a secret's placeholder, as pawl does, or the secret itself. */
static const char *seal_written(struct context *context, const struct value *cursor,
                                struct arena *arena, struct error *err)
{
    const struct table *table = context->table;
    const char *base = table->transport.base_url;
    AUTO(buffer_done) struct buffer plain = {0};

    if (value_is_container(cursor) && table->paging.type != PAGING_LINK)
        return json_print(arena, cursor).data;
    if (value_is(cursor, VALUE_STRING)) {
        if (!secrets_unseal(context->secrets, cursor->text, &plain, err))
            return NULL;
        cursor = value_string(arena, buffer_text(&plain));
    }
    return next_page_seal(context, base ? base : template_source(table->request.url)->text.data,
                          cursor, arena, err);
}

static bool read_cursor(struct context *context, const struct value *cursor, struct arena *arena,
                        struct cursor_edit *steering, struct error *err)
{
    const struct table *table = context->table;
    int64_t position = 0;

    if (value_is_blank(cursor))
        return true;
    if (table->for_each || table->paging.type == PAGING_NONE)
        return error_set(err, PAWL_BAD_CONFIG, "a table %s has no \"cursor\" to set",
                         table->for_each ? "with for_each" : "of one page");
    if (!paging_is_counted(&table->paging))
        steering->cursor = seal_written(context, cursor, arena, err);
    else if (value_to_integer(cursor, &position) && position >= table->paging.first &&
             position < INT64_MAX / 2)
        steering->cursor = cursor->text.data;
    else
        return error_set(err, PAWL_BAD_CONFIG, "\"cursor\" must be a whole number from %lld",
                         (long long)table->paging.first);
    return steering->cursor != NULL;
}

static bool read_since(struct context *context, const struct value *since, struct arena *arena,
                       struct cursor_edit *steering, struct error *err)
{
    const struct incremental *incremental = context->table->incremental;
    struct watermark mark = {0};

    steering->has_since = since && incremental;
    if (value_is_blank(since))
        return true;
    if (!incremental)
        return error_set(err, PAWL_BAD_CONFIG,
                         "a table without \"incremental\" has no \"since\" to set");
    if (incremental->resume_from) {
        const char *sealed = seal_written(context, since, arena, err);

        steering->since = sealed ? json_parse(arena, text_of(sealed), JSON_WHOLE, err) : NULL;
        return steering->since != NULL;
    }
    if (!watermark_read(incremental, since, &mark, err))
        return error_set(err, PAWL_BAD_CONFIG, "\"since\" %s", err->message);
    steering->since = watermark_value(incremental, &mark, arena);
    return true;
}

static bool is_same(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool cursor_edit_obey(struct context *context, const struct value *edit, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    struct cursor_edit steering = {.edited = true};
    struct walk_state walk = {0};
    size_t open = 1;

    if (!read_cursor(context, value_member(edit, "cursor"), &arena, &steering, err) ||
        !read_since(context, value_member(edit, "since"), &arena, &steering, err))
        return error_set(err, PAWL_BAD_CONFIG,
                         "its entry in the cursor file: %s. Correct or delete it", err->message);
    if (!store_open_walks(context->store, 0, &arena, &walk, &open, err))
        return false;

    const char *since = steering.since ? json_print(&arena, steering.since).data : NULL;
    bool same_since = !steering.has_since || is_same(since, walk.mark);

    /* The old cursor belongs to the old since, and would pass over what the new one asks for. */
    if (open && !same_since && is_same(steering.cursor, walk.cursor))
        steering.cursor = NULL;
    log_say(&context->log, PAWL_LOG_INFO,
            "the cursor file was edited: going on from cursor %s and since %s. This round deletes "
            "nothing",
            steering.cursor ? steering.cursor : "null",
            steering.has_since ? (since ? since : "null") : "as it was");
    return open && same_since && steering.cursor
               ? store_steer_walk(context->store, steering.cursor, err)
               : listing_begin_round(context, steering, err);
}
