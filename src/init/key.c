/* Finds the field that identifies a record. */
#include "base/json.h"
#include "base/lookup.h"
#include "init/private.h"

#include <strings.h>

/* Names that mean a key, the most usual first. */
static const char *const KEY_NAMES[] = {
    " id ",
    " uuid guid uid pk ",
    " objectid identifier doi loc rowid ",
};
static const char LIKELY_NAMES[] = " key code slug sku isbn url link href number name value ts ";

/* Members that describe the record itself, unlike "user" or "owner". */
static const char OWN_PARTS[] = " metadata meta header sys node data ";

enum { NOT_A_KEY, LIKELY, CERTAIN };

struct choice {
    const char *selector;
    int rank;
};

static const struct value *select_in(const struct selector *key, const struct value *record,
                                     struct arena *arena)
{
    return key ? selector_apply(key, record, arena) : record;
}

static const struct selector *compile(struct arena *arena, const char *source)
{
    struct error unused;

    return source ? selector_compile(arena, source, &unused) : NULL;
}

/* A record that comes twice, as it may where pages overlap, is still one record. */
static bool tells_apart(const char *source, const struct sample *first, const struct sample *second)
{
    AUTO(arena_done) struct arena arena = {0};
    const struct selector *key = compile(&arena, source);
    const struct value *lists[] = {first->records, second->records};
    struct lookup *seen = NULL;

    for (size_t i = 0; key && i < COUNT_OF(lists); i++) {
        VALUE_FOR_EACH(record, lists[i]) {
            const struct value *value = selector_apply(key, record, &arena);

            if (value_is_blank(value) ||
                !(value->type == VALUE_NUMBER || value->type == VALUE_STRING))
                return false;

            void **other = lookup_slot(&seen, value->text, &arena);

            if (*other && !text_equal(json_print(&arena, *other), json_print(&arena, record)))
                return false;
            *other = (void *)record;
        }
    }
    return key != NULL;
}

/* In "orders", order_id is the key and customer_id is not. */
static bool names_own_id(const char *table, struct text name, struct arena *arena)
{
    AUTO(buffer_done) struct buffer word = {0};

    for (; *table; table++) {
        if (*table != '_' && (*table != 's' || table[1]))
            buffer_add_char(&word, *table);
    }
    return text_is_among(name, arena_printf(arena, " %sid ", buffer_string(&word)));
}

static int rank_name(struct probe *probe, struct text name)
{
    for (size_t i = 0; i < COUNT_OF(KEY_NAMES); i++) {
        if (text_is_among(name, KEY_NAMES[i]))
            return CERTAIN + (int)(COUNT_OF(KEY_NAMES) - i);
    }
    if (names_own_id(probe->draft.table, name, &probe->arena))
        return CERTAIN;
    return text_is_among(name, LIKELY_NAMES) ||
                   (name.length > 2 && strcasecmp(name.data + name.length - 2, "id") == 0)
               ? LIKELY
               : NOT_A_KEY;
}

static void offer(struct probe *probe, const char *selector, struct text name,
                  const struct sample *const samples[2], struct choice *best)
{
    int rank = rank_name(probe, name);

    if (rank > best->rank && tells_apart(selector, samples[0], samples[1]))
        *best = (struct choice){selector, rank};
}

const char *key_find(struct probe *probe, const struct sample *first, const struct sample *second,
                     bool *certain)
{
    struct arena *arena = &probe->arena;
    const struct sample *const samples[] = {first, second};
    const struct value *record = first->records->child;
    struct choice best = {0};

    VALUE_FOR_EACH(field, record) {
        const char *path = selector_extend(arena, "$", field->name);
        bool bare = text_starts(text_of(path), "$.");

        offer(probe, bare ? path + strlen("$.") : path, field->name, samples, &best);
    }
    VALUE_FOR_EACH(part, record) {
        if (best.rank >= CERTAIN || !text_is_among(part->name, OWN_PARTS))
            continue;

        const char *path = selector_extend(arena, "$", part->name);

        VALUE_FOR_EACH(field, part)
            offer(probe, selector_extend(arena, path, field->name), field->name, samples, &best);
    }
    *certain = best.rank >= CERTAIN;
    return best.selector;
}

int64_t key_count_shared(const char *key, const struct sample *earlier, const struct sample *later)
{
    AUTO(arena_done) struct arena arena = {0};
    const struct selector *selector = compile(&arena, key);
    struct lookup *seen = NULL;
    int64_t count = 0;

    VALUE_FOR_EACH(record, earlier->records)
        *lookup_slot(&seen, json_plain(&arena, select_in(selector, record, &arena)), &arena) =
            &count;
    VALUE_FOR_EACH(record, later->records)
        count += *lookup_slot(&seen, json_plain(&arena, select_in(selector, record, &arena)),
                              &arena) != NULL;
    return count;
}
