/* What a round collects, and how it changes the table. */
#include "base/instant.h"
#include "base/number.h"
#include "job/sections.h"

#include <math.h>

enum { MAX_BATCH = 100000 };

static bool is_time(const struct value *value, int64_t unit)
{
    int64_t instant = 0;

    return instant_parse(value->text, &instant) ||
           (unit > 0 && instant_from_number(value->text, unit, &instant));
}

static bool read_since_start(struct loader *loader, const struct value *value, void *field)
{
    static const struct {
        int64_t microseconds;
        const char *wanted;
    } units[] = {
        [UNIT_ISO] = {0, "a time such as \"2024-01-31T00:00:00Z\"; for a number, set \"unit\""},
        [UNIT_EPOCH] = {INSTANT_SECOND, "seconds since 1970, or an ISO 8601 time"},
        [UNIT_EPOCH_MS] = {1000, "milliseconds since 1970, or an ISO 8601 time"},
        [UNIT_NUMBER] = {0, "a number"},
    };
    struct incremental *incremental = field;
    enum unit unit = incremental->unit;

    incremental->start = value;
    return (unit == UNIT_NUMBER ? number_is(value->text)
                                : is_time(value, units[unit].microseconds)) ||
           loader_fail(loader, value, "must be %s", units[unit].wanted);
}

static bool read_overlap(struct loader *loader, const struct value *value, void *field)
{
    struct incremental *incremental = field;

    if (incremental->unit != UNIT_NUMBER)
        return read_duration(loader, value, &incremental->overlap);
    incremental->overlap = number_is(value->text) ? number_real(value->text) : -1;
    return (incremental->overlap >= 0 && incremental->overlap <= 1e18) ||
           loader_fail(loader, value, "with \"unit\": \"number\" it is a plain number from 0 up");
}

static bool read_full_every(struct loader *loader, const struct value *value, double *seconds)
{
    *seconds = INFINITY;
    return text_is_word(value->text, "never") || read_time_limit(loader, value, seconds) ||
           loader_fail(loader, value,
                       "must be a duration over 0, such as \"12h\" or \"7d\", or \"never\"");
}

#define INCREMENTAL(member) offsetof(struct incremental, member)

static const char *const unit_names[] = {"iso", "epoch", "epoch_ms", "number", NULL};

static const struct setting incremental_settings[] = {
    {"field", INCREMENTAL(field), .read = read_record_selector},
    {"unit", INCREMENTAL(unit), .choices = unit_names},
    {"overlap", 0, .read = read_overlap},
    {"start", 0, .read = read_since_start},
    {"stop_at_seen", INCREMENTAL(stop_at_seen), .read = read_bool},
    {"resume_from", INCREMENTAL(resume_from), .read = read_selector},
    {"full_every", .read = read_nothing},
    {0},
};

static bool read_incremental(struct loader *loader, const struct value *value, void *field)
{
    struct table *table = field;
    struct incremental *incremental = ARENA_NEW(loader->arena, struct incremental, 1);
    const struct value *full_every = setting_given(value, "full_every");

    if (!read_object(loader, value, incremental_settings, incremental) ||
        (full_every && !read_full_every(loader, full_every, &table->full_every)))
        return false;
    if (full_every && value_count(value) == 1)
        return true;
    table->incremental = incremental;
    if (!incremental->field == !incremental->resume_from)
        return loader_fail(loader, value, "needs either \"field\" or \"resume_from\", not both");
    if (incremental->field && incremental->unit != UNIT_NUMBER && !setting_given(value, "overlap"))
        incremental->overlap = 60;
    VALUE_FOR_EACH(member, value) {
        if (incremental->resume_from && member->type != VALUE_NULL && member != full_every &&
            !text_is(member->name, "resume_from"))
            return loader_fail(loader, member,
                               "goes with \"field\", not with \"resume_from\", whose first cursor "
                               "is \"start\" in \"paginate\"");
    }
    return true;
}

static bool read_values(struct loader *loader, const struct value *value, void *field)
{
    *(const struct value **)field = value;
    return value->type == VALUE_ARRAY || loader_fail(loader, value, "must be a list");
}

static bool read_window_edge(struct loader *loader, const struct value *value, void *field)
{
    if (!text_contains(value->text, TEXT("{{")) && !is_time(value, INSTANT_SECOND))
        return loader_fail(loader, value,
                           "must be a time such as \"2024-01-31\", or {{since}} or {{now}}");
    return read_template(loader, value, field);
}

static bool read_step(struct loader *loader, const struct value *value, void *field)
{
    return read_duration(loader, value, field) &&
           (*(double *)field >= 1 || loader_fail(loader, value, "must be a second or more"));
}

#define FOR_EACH(member) offsetof(struct for_each, member)

static const struct setting window_settings[] = {
    {"from", FOR_EACH(from), read_window_edge, .required = true},
    {"to", FOR_EACH(to), .read = read_window_edge},
    {"step", FOR_EACH(step), read_step, .required = true},
    {0},
};

/* The sources come first, in the order of their enum. */
static const struct setting for_each_settings[] = {
    {"values", FOR_EACH(values), .read = read_values},
    {"table", FOR_EACH(table), .read = read_string},
    {"sql", FOR_EACH(sql), .read = read_string},
    {"windows", 0, .members = window_settings},
    {"only_changed", FOR_EACH(only_changed), .read = read_bool},
    {"batch", FOR_EACH(batch), .least = 1, .most = MAX_BATCH},
    {0},
};

static bool read_for_each(struct loader *loader, const struct value *value, void *field)
{
    struct for_each *for_each = ARENA_NEW(loader->arena, struct for_each, 1);
    int sources = 0;

    *(const struct for_each **)field = for_each;
    if (!read_object(loader, value, for_each_settings, for_each))
        return false;
    for (int source = EACH_VALUES; source <= EACH_WINDOWS; source++) {
        if (setting_given(value, for_each_settings[source].name)) {
            for_each->source = source;
            sources++;
        }
    }
    if (sources != 1)
        return loader_fail(loader, value,
                           "needs exactly one of \"values\", \"table\", \"sql\" and \"windows\"");
    if (for_each->only_changed && for_each->source != EACH_TABLE)
        return loader_fail(loader, setting_given(value, "only_changed"), "needs \"table\"");
    if (for_each->batch > 0 && for_each->source == EACH_WINDOWS)
        return loader_fail(loader, setting_given(value, "batch"),
                           "does not apply to \"windows\"; lengthen their \"step\"");
    return true;
}

static const char *const modes[] = {"merge", "patch", "replace", NULL};

const struct setting round_settings[] = {
    {"mode", offsetof(struct table, mode), .choices = modes},
    {"allow_shrink", offsetof(struct table, allow_shrink), .read = read_bool},
    {"deleted", offsetof(struct table, deleted), .read = read_record_condition},
    {"history", offsetof(struct table, history), .read = read_bool},
    {"incremental", 0, .read = read_incremental},
    {"for_each", offsetof(struct table, for_each), .read = read_for_each},
    {0},
};

bool finish_rounds(struct loader *loader, const struct table *table)
{
    const struct incremental *incremental = table->incremental;
    const struct for_each *for_each = table->for_each;
    const struct value *value = setting_given(loader->merged, "incremental");
    unsigned uses = table_request_uses(table);

    if (for_each)
        uses |= template_uses(for_each->from) | template_uses(for_each->to);
    if (incremental && incremental->field && !incremental->stop_at_seen &&
        !(uses & PLACEHOLDER_SINCE))
        return loader_fail(loader, value,
                           "nothing sends the watermark; put {{since}} in the request, or set "
                           "\"stop_at_seen\" if the newest records come first");
    if (incremental && incremental->resume_from && table->paging.type != PAGING_LINK &&
        table->paging.type != PAGING_CURSOR)
        return loader_fail(loader, setting_given(value, "resume_from"),
                           "needs link or cursor paging, to send what it saved");
    if (value && !incremental && !(for_each && for_each->only_changed))
        return loader_fail(loader, value,
                           "every round of this table is full already; \"full_every\" needs "
                           "\"field\" or \"resume_from\" beside it, or \"only_changed\" in "
                           "\"for_each\"");
    if (for_each && for_each->only_changed && for_each->batch > 0 && table->mode == MODE_REPLACE)
        return loader_fail(loader, setting_given(loader->merged, "mode"),
                           "\"replace\" with \"only_changed\" must know each row's parent, which "
                           "\"batch\" hides; remove one of the three");
    return true;
}
