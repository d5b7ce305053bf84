/* Looking things up in the table of settings. */
#include "job/settings.h"

#include "base/duration.h"
#include "base/json.h"

/* Counts *index down by the entries that it passes, and adds the entry's offset to *offset. */
static const struct setting *entry_at(const struct setting *settings, size_t *index, size_t *offset)
{
    for (const struct setting *entry = settings; entry->name || entry->members; entry++) {
        const struct setting *found = NULL;

        if (!entry->name)
            found = entry_at(entry->members, index, offset);
        else if ((*index)-- == 0)
            found = entry;
        if (found) {
            *offset += entry->offset;
            return found;
        }
    }
    return NULL;
}

bool setting_at(const struct setting *settings, size_t index, struct setting *setting)
{
    size_t offset = 0;
    const struct setting *entry = entry_at(settings, &index, &offset);

    if (!entry)
        return false;
    *setting = *entry;
    setting->offset = offset;
    return true;
}

const struct setting *setting_find(const struct setting *settings, const char *name)
{
    for (const struct setting *entry = settings; entry->name || entry->members; entry++) {
        const struct setting *found = entry->name ? entry : setting_find(entry->members, name);

        if (found && strcmp(found->name, name) == 0)
            return found;
    }
    return NULL;
}

int setting_word_index(const char *const *words, const struct value *value)
{
    for (int i = 0; words && words[i]; i++) {
        if (text_is_word(value->text, words[i]))
            return i;
    }
    return -1;
}

const struct value *setting_given(const struct value *object, const char *name)
{
    const struct value *member = value_member(object, name);

    return value_is(member, VALUE_NULL) ? NULL : member;
}

struct value *setting_parse_default(struct arena *arena, const char *text)
{
    struct error not_json;
    const struct value *value = json_parse(arena, text_of(text), JSON_WHOLE, &not_json);

    /* It was built just now, so no one else relies on its being constant. */
    return value ? (struct value *)value : value_string(arena, text_of(text));
}

/* An error's line is found by the value's source, which must therefore lie in the job file. */
static void place_at(struct value *value, const struct value *model)
{
    value->source = (struct text){model->source.data, 0};
    for (struct value *child = value->child; child; child = child->next)
        place_at(child, model);
}

static bool is_longer(const struct value *duration, const struct value *other)
{
    double seconds = 0;
    double other_seconds = 0;

    return duration_parse(duration->text, &seconds) &&
           duration_parse(other->text, &other_seconds) && seconds > other_seconds;
}

const struct value *setting_default(struct arena *arena, const struct setting *settings,
                                    const char *name, const struct value *object)
{
    const struct setting *setting = setting_find(settings, name);
    const char *text = setting->default_value;

    for (const struct default_case *each = setting->default_cases; each && each->setting; each++) {
        const struct value *other = setting_value(arena, settings, each->setting, object);

        if (other && (!each->word || text_is_word(other->text, each->word))) {
            text = each->value;
            break;
        }
    }
    if (!text)
        return NULL;

    struct value *value = setting_parse_default(arena, text);
    const struct value *least =
        setting->default_at_least
            ? setting_value(arena, settings, setting->default_at_least, object)
            : NULL;

    place_at(value, object);
    return least && is_longer(least, value) ? least : value;
}

const struct value *setting_value(struct arena *arena, const struct setting *settings,
                                  const char *name, const struct value *object)
{
    const struct value *given = setting_given(object, name);

    return given ? given : setting_default(arena, settings, name, object);
}

const struct value *setting_long_form(struct arena *arena, const struct setting *setting,
                                      const struct value *value)
{
    if (setting->kind == TAKES_SWITCH && value->type == VALUE_FALSE)
        return NULL;
    if (setting->kind == TAKES_SWITCH && value->type == VALUE_TRUE)
        return setting_stand_in(arena, VALUE_OBJECT, value);
    if (!setting->short_for || value->type == VALUE_OBJECT)
        return value;

    struct value *object = setting_stand_in(arena, VALUE_OBJECT, value);

    value_put(arena, object, setting->short_for, value);
    return object;
}

struct value *setting_stand_in(struct arena *arena, enum value_type type, const struct value *model)
{
    struct value *container = value_new(arena, type);

    container->name = model->name;
    place_at(container, model);
    return container;
}

struct value *setting_without_nulls(struct arena *arena, const struct value *object)
{
    struct value *copy = value_new(arena, VALUE_OBJECT);

    VALUE_FOR_EACH(member, object) {
        if (member->type != VALUE_NULL)
            value_put(arena, copy, NULL, member);
    }
    return copy;
}
