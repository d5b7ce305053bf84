/* Chooses the flags and counts that end a walk. They are known only by their names, and one that
 * is about something else would end it early with no error, so each has to fit what was seen. */
#include "engine/paging.h"
#include "init/paging_search.h"

static bool pages_by(const struct hunt *hunt, const char *type)
{
    return text_is(value_member(hunt->found, "type")->text, type);
}

/* For a reply without records. One that failed, or was never asked for, proves nothing. */
static bool says_nothing_is_there(const struct response *reply)
{
    int status = reply ? reply->status : 0;

    return status / 100 == 2 || status == 400 || status == 404 || status == 416 || status == 422;
}

/* Whether the page at position last is the last. Past it, some servers give it again. */
static bool ends_at(struct hunt *hunt, int64_t last, int64_t beyond)
{
    AUTO(sample_done) struct sample last_page = {0};
    AUTO(sample_done) struct sample further = {0};
    const char *param = value_member(hunt->found, "param")->text.data;

    if (!hunt_get(hunt, hunt_request_at(hunt, param, beyond), &further))
        return says_nothing_is_there(further.response);

    int64_t count = MIN(further.count, SAMPLE_RECORDS);

    return key_count_shared(hunt->key, hunt->first, &further) == count ||
           (hunt_get(hunt, hunt_request_at(hunt, param, last), &last_page) &&
            key_count_shared(hunt->key, &last_page, &further) == count);
}

/* Whether the server has nothing past that many pages or records. Only a count of numbered pages
 * or offsets ends a walk, so no other needs the proof. */
static bool is_reached(struct hunt *hunt, int64_t count, bool of_pages)
{
    int64_t size = hunt->first->count;
    int64_t start = 0;

    if (!value_to_integer(value_member(hunt->found, "start"), &start))
        start = pages_by(hunt, "page");
    if (pages_by(hunt, "offset"))
        return ends_at(hunt, start + count - size, start + count);

    int64_t pages = of_pages ? count : (count + size - 1) / size;

    return !pages_by(hunt, "page") || ends_at(hunt, start + pages - 1, start + pages);
}

/* A count of the whole is the same on both pages, and leaves room for the second. */
static bool counts_all(struct hunt *hunt, const struct sign *sign)
{
    const struct value *again = document_pick(hunt->second->document, sign->selector);
    bool of_pages = sign->kind == SIGN_PAGES;
    int64_t count = 0;

    return value_to_integer(sign->value, &count) && count > (of_pages ? 1 : hunt->first->count) &&
           count <= PAGING_MAX_COUNT && again && text_equal(again->text, sign->value->text) &&
           !numbering_starts_midway(hunt) && is_reached(hunt, count, of_pages);
}

/* The member of paginate that it could be; NULL if none. */
static const char *setting_for(const struct hunt *hunt, const struct sign *sign)
{
    if (sign_is_flag(sign))
        return "more";
    if (sign->kind == SIGN_PAGES && pages_by(hunt, "page"))
        return "pages";
    return sign->kind == SIGN_TOTAL || sign->kind == SIGN_COUNT ? "total" : NULL;
}

static bool fits(struct hunt *hunt, const struct sign *sign)
{
    if (sign_is_flag(sign))
        return sign_shows_more(sign, hunt->first->count) || hunt->second->count == 0;
    return counts_all(hunt, sign);
}

static const struct value *as_setting(struct arena *arena, const struct sign *sign)
{
    if (sign->kind != SIGN_LAST)
        return value_string(arena, text_of(sign->selector));

    struct value *condition = value_new(arena, VALUE_OBJECT);

    draft_put(arena, condition, "path", sign->selector);
    value_put(arena, condition, "equals", value_new(arena, VALUE_FALSE));
    return condition;
}

void ending_add(struct hunt *hunt)
{
    for (const struct sign *sign = hunt->signs; sign; sign = sign->next) {
        const char *setting = setting_for(hunt, sign);

        if (setting && !value_member(hunt->found, setting) && fits(hunt, sign))
            hunt_set(hunt, setting, as_setting(&hunt->probe->arena, sign));
    }
}
