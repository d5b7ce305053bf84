#include "job/loader.h"

#include "base/json.h"

/* A longer name is cut in messages, so that there is room for the problem. */
enum { LONGEST_NAME_SHOWN = 80 };

static bool lies_in(const struct value *value, const struct value *container)
{
    return value->source.data >= container->source.data &&
           value->source.data < container->source.data + container->source.length;
}

/* Adds the names and indexes that lead from container down to value, as in tables.items.rules[0].
 */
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

/* Adds "name", after separator unless it is the first of the list. */
static void add_quoted(struct buffer *list, const char *separator, const char *name)
{
    buffer_printf(list, "%s\"%s\"", list->length > 0 ? separator : "", name);
}

static bool fail_unknown_setting(struct loader *loader, const struct value *member,
                                 const struct setting *settings)
{
    AUTO(buffer_done) struct buffer owners = {0};
    AUTO(buffer_done) struct buffer nearest = {0};
    const char *name = member->name.data;
    struct spelling spelling = {.wanted = name};
    struct setting setting;

    for (size_t i = 0; setting_at(settings, i, &setting); i++) {
        spelling_offer(&spelling, setting.name);
        if (setting.members && setting.members != condition_settings &&
            setting.members != settings && setting_find(setting.members, name))
            add_quoted(&owners, " or ", setting.name);
    }

    /* "table" at the top is a slip for "tables", though "for_each" has a member of that name. */
    if (owners.length > 0 && spelling.distance > 1)
        return loader_fail(loader, member, "this setting belongs inside %s", owners.data);
    if (spelling_is_close(&spelling))
        return loader_fail(loader, member, "unknown setting \"%s\"; did you mean \"%s\"?", name,
                           spelling.best);
    add_quoted(&nearest, "", spelling.best);
    for (int i = 0; i < SPELLING_RUNNERS_UP && spelling.runners_up[i].name; i++)
        add_quoted(&nearest, ", ", spelling.runners_up[i].name);
    return loader_fail(loader, member, "unknown setting \"%s\"; the nearest are %s", name,
                       nearest.data);
}

bool check_names(struct loader *loader, const struct value *object, const struct setting *settings)
{
    struct setting first;

    if (object->type != VALUE_OBJECT && setting_at(settings, 0, &first))
        return loader_fail(loader, object, "must be an object, as in {\"%s\": ...}", first.name);
    VALUE_FOR_EACH(member, object) {
        if (!setting_find(settings, member->name.data))
            return fail_unknown_setting(loader, member, settings);
    }
    return true;
}

bool read_word(struct loader *loader, const struct value *value, const char *const *words,
               int *index)
{
    AUTO(buffer_done) struct buffer valid = {0};
    struct spelling spelling = {.wanted = value->text.data};
    int found = setting_word_index(words, value);

    if (found >= 0) {
        *index = found;
        return true;
    }
    for (int i = 0; words[i]; i++) {
        spelling_offer(&spelling, words[i]);
        buffer_printf(&valid, "%s%s", i > 0 ? ", " : "", words[i]);
    }
    if (value->type != VALUE_STRING)
        return loader_fail(loader, value, "must be one of: %s", buffer_string(&valid));
    if (spelling_is_close(&spelling))
        return loader_fail(loader, value, "unknown value \"%s\"; did you mean \"%s\"?",
                           spelling.wanted, spelling.best);
    return loader_fail(loader, value, "unknown value \"%s\"; the nearest is \"%s\", of: %s",
                       spelling.wanted, spelling.best, buffer_string(&valid));
}

static bool fail_misplaced(struct loader *loader, const struct value *value,
                           const struct setting *setting, const char *const *types, int type)
{
    AUTO(buffer_done) struct buffer fitting = {0};

    for (int i = 0; types[i]; i++) {
        if (setting->only & FLAG(i))
            add_quoted(&fitting, " or ", types[i]);
    }
    return loader_fail(loader, value, "does not apply to \"type\": \"%s\", only to %s", types[type],
                       buffer_string(&fitting));
}

static bool read_setting(struct loader *loader, const struct value *object,
                         const struct setting *settings, const struct setting *setting, void *field)
{
    if (setting->only) {
        const struct value *given = setting_given(object, setting->name);
        const char *const *types = setting_find(settings, "type")->words;
        int type = 0;

        if (!read_word(loader, setting_value(loader->arena, settings, "type", object), types,
                       &type))
            return false;
        if (!(setting->only & FLAG(type)))
            return !given || fail_misplaced(loader, given, setting, types, type);
    }

    const struct value *value = setting_value(loader->arena, settings, setting->name, object);

    if (!value)
        return !setting->required || loader_fail(loader, object, "needs \"%s\"", setting->name);
    if (setting->kind == TAKES_OBJECT || setting->kind == TAKES_SWITCH)
        value = setting_long_form(loader->arena, setting, value);
    if (!value)
        return true;
    return setting->read ? setting->read(loader, value, field)
                         : read_by_kind(loader, value, setting, field);
}

bool read_members(struct loader *loader, const struct value *object, const struct setting *settings,
                  void *base)
{
    struct setting setting;

    for (size_t i = 0; setting_at(settings, i, &setting); i++) {
        if (!read_setting(loader, object, settings, &setting, (char *)base + setting.offset))
            return false;
    }
    return true;
}

bool read_object(struct loader *loader, const struct value *object, const struct setting *settings,
                 void *base)
{
    return check_names(loader, object, settings) && read_members(loader, object, settings, base);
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
