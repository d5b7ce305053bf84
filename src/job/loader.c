#include "job/loader.h"

#include "base/json.h"

#include <strings.h>

/* A longer name is cut in messages, so that there is room for the problem. */
enum { LONGEST_NAME_SHOWN = 80 };

static bool lies_in(const struct value *value, const struct value *container)
{
    return value->source.data >= container->source.data &&
           value->source.data < container->source.data + container->source.length;
}

/* Adds the way from container down to value, as in tables.items.rules[0]. */
static void add_way(struct buffer *way, const struct value *container, const struct value *value)
{
    size_t index = 0;

    VALUE_FOR_EACH(child, container) {
        if (lies_in(value, child)) {
            struct text shown = text_head(child->name, LONGEST_NAME_SHOWN);

            if (container->type == VALUE_ARRAY)
                buffer_printf(way, "[%zu]", index);
            else
                buffer_printf(way, "%s%.*s%s", way->length > 0 ? "." : "", TEXT_ARGS(shown),
                              shown.length < child->name.length ? "..." : "");
            add_way(way, child, value);
        }
        index++;
    }
}

bool loader_inherits(const struct loader *loader, const struct value *value)
{
    return loader->own && !lies_in(value, loader->own);
}

void loader_report(struct loader *loader, const struct value *value, const char *format, ...)
{
    AUTO(buffer_done) struct buffer way = {0};
    AUTO(buffer_done) struct buffer problem = {0};
    va_list args;

    va_start(args, format);
    buffer_vprintf(&problem, format, args);
    va_end(args);
    add_way(&way, loader->root, value);
    if (loader_inherits(loader, value))
        buffer_printf(&way, " (as the default for table %s)", loader->own->name.data);
    error_format(loader->err, PAWL_BAD_CONFIG, "%s: line %zu: %s%s%s", loader->path,
                 json_line(loader->text, value->source.data), buffer_string(&way),
                 way.length > 0 ? ": " : "", buffer_string(&problem));
}

const struct value *setting_given(const struct value *object, const char *name)
{
    const struct value *member = value_member(object, name);

    return value_is(member, VALUE_NULL) ? NULL : member;
}

struct text path_folder(const char *path)
{
    const char *slash = strrchr(path, '/');

    return (struct text){path, slash ? (size_t)(slash + 1 - path) : 0};
}

const char *path_resolve(struct arena *arena, struct text folder, const char *path)
{
    if (path[0] == '/' || folder.length == 0)
        return path;
    return arena_printf(arena, "%.*s%s%s", TEXT_ARGS(folder),
                        folder.data[folder.length - 1] == '/' ? "" : "/", path);
}

bool check_duplicates(struct loader *loader, const struct value *value)
{
    VALUE_FOR_EACH(child, value) {
        if (memchr(child->name.data, '\0', child->name.length))
            return loader_fail(loader, child, "a name cannot hold \\u0000");

        const struct value *last = value_member(value, child->name.data);

        if (last && last != child)
            return loader_fail(loader, last, "given twice, first on line %zu; keep one",
                               json_line(loader->text, child->source.data));
        if (!check_duplicates(loader, child))
            return false;
    }
    return true;
}

static void offer(struct spelling *spelling, struct buffer *valid, const char *name)
{
    spelling_offer(spelling, name);
    buffer_printf(valid, "%s%s", valid->length > 0 ? ", " : "", name);
}

static bool fail_unknown(struct loader *loader, const struct value *value, const char *what,
                         const struct spelling *spelling, const struct buffer *valid)
{
    if (spelling_is_close(spelling))
        return loader_fail(loader, value, "unknown %s \"%s\"; did you mean \"%s\"?", what,
                           spelling->wanted, spelling->best);
    return loader_fail(loader, value, "unknown %s \"%s\"; the nearest is \"%s\", of: %s", what,
                       spelling->wanted, spelling->best, buffer_string(valid));
}

static bool check_name(struct loader *loader, const struct value *member,
                       const struct setting *const *lists)
{
    AUTO(buffer_done) struct buffer valid = {0};
    struct spelling spelling = {.wanted = member->name.data};

    for (const struct setting *const *list = lists; *list; list++) {
        for (const struct setting *setting = *list; setting->name; setting++) {
            if (text_is(member->name, setting->name))
                return true;
        }
    }
    for (const struct setting *const *list = lists; *list; list++) {
        for (const struct setting *setting = *list; setting->name; setting++) {
            offer(&spelling, &valid, setting->name);
            for (const struct setting *inner = setting->members; inner && inner->name; inner++) {
                if (text_is(member->name, inner->name))
                    return loader_fail(loader, member, "this setting belongs inside \"%s\"",
                                       setting->name);
            }
        }
    }
    return fail_unknown(loader, member, "setting", &spelling, &valid);
}

bool check_names(struct loader *loader, const struct value *object,
                 const struct setting *const *lists)
{
    if (object->type != VALUE_OBJECT)
        return loader_fail(loader, object, "must be an object, as in {\"%s\": ...}",
                           lists[0]->name);
    VALUE_FOR_EACH(member, object) {
        if (!check_name(loader, member, lists))
            return false;
    }
    return true;
}

bool read_choice(struct loader *loader, const struct value *value, const char *const *choices,
                 int *index)
{
    AUTO(buffer_done) struct buffer valid = {0};
    struct spelling spelling = {.wanted = value->text.data};

    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(value->text.data, choices[i]) == 0) {
            *index = i;
            return true;
        }
        offer(&spelling, &valid, choices[i]);
    }
    if (value->type != VALUE_STRING)
        return loader_fail(loader, value, "must be one of: %s", buffer_string(&valid));
    return fail_unknown(loader, value, "value", &spelling, &valid);
}

static bool read_setting(struct loader *loader, const struct value *object,
                         const struct setting *setting, void *base)
{
    const struct value *value = setting_given(object, setting->name);
    void *field = (char *)base + setting->offset;

    if (!value)
        return !setting->required || loader_fail(loader, object, "needs \"%s\"", setting->name);
    if (setting->read)
        return setting->read(loader, value, field);
    if (setting->choices)
        return read_choice(loader, value, setting->choices, field);
    if (setting->members)
        return read_object(loader, value, setting->members, field);
    return read_int(loader, value, setting->least, setting->most, field);
}

bool read_members(struct loader *loader, const struct value *object, const struct setting *settings,
                  void *base)
{
    for (const struct setting *setting = settings; setting->name; setting++) {
        if (!read_setting(loader, object, setting, base))
            return false;
    }
    return true;
}

bool read_object(struct loader *loader, const struct value *object, const struct setting *settings,
                 void *base)
{
    return check_names(loader, object, (const struct setting *[]){settings, NULL}) &&
           read_members(loader, object, settings, base);
}

static bool fail_misplaced(struct loader *loader, const struct value *value,
                           const struct setting *setting, const char *const *types, int type)
{
    AUTO(buffer_done) struct buffer fitting = {0};

    for (int i = 0; types[i]; i++) {
        if (setting->only & FLAG(i))
            buffer_printf(&fitting, "%s\"%s\"", fitting.length > 0 ? " or " : "", types[i]);
    }
    return loader_fail(loader, value, "does not apply to \"type\": \"%s\", only to %s", types[type],
                       buffer_string(&fitting));
}

bool read_typed_object(struct loader *loader, const struct value *object,
                       const struct setting *settings, void *base)
{
    if (!check_names(loader, object, (const struct setting *[]){settings, NULL}) ||
        !read_setting(loader, object, settings, base))
        return false;

    int type = *(int *)((char *)base + settings->offset);

    for (const struct setting *setting = settings + 1; setting->name; setting++) {
        const struct value *value = setting_given(object, setting->name);
        bool applies = !setting->only || (setting->only & FLAG(type));

        if (!applies && value)
            return fail_misplaced(loader, value, setting, settings->choices, type);
        if (applies && !read_setting(loader, object, setting, base))
            return false;
    }
    return true;
}

void *read_list(struct loader *loader, const struct value *value, reader *read, size_t size,
                size_t *count)
{
    bool single = value->type != VALUE_ARRAY;
    const struct value *element = single ? value : value->child;

    *count = single ? 1 : value_count(value);

    char *fields = arena_zeroed(loader->arena, *count, size);

    for (size_t i = 0; i < *count; i++, element = element->next) {
        if (!read(loader, element, fields + i * size))
            return NULL;
    }
    return fields;
}
