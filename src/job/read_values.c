/* The kinds of value that many settings share. */
#include "base/duration.h"
#include "base/header.h"
#include "base/json.h"
#include "job/loader.h"

#include <strings.h>

bool read_nothing(struct loader *loader, const struct value *value, void *field)
{
    (void)loader;
    (void)value;
    (void)field;
    return true;
}

bool read_flag(struct loader *loader, const struct value *value, void *field)
{
    *(bool *)field = value->type == VALUE_TRUE;
    return value->type == VALUE_TRUE || value->type == VALUE_FALSE ||
           loader_fail(loader, value, "must be true or false, without quotes");
}

static bool read_integer(struct loader *loader, const struct value *value, void *field)
{
    return value_to_integer(value, field) || loader_fail(loader, value, "must be a whole number");
}

bool read_int(struct loader *loader, const struct value *value, int least, int most, int *field)
{
    int64_t number = 0;

    if (!value_to_integer(value, &number) || number < least || number > most)
        return loader_fail(loader, value, "must be a whole number from %d to %d", least, most);
    *field = (int)number;
    return true;
}

bool read_string(struct loader *loader, const struct value *value, void *field)
{
    if (value->type != VALUE_STRING || value->text.length == 0)
        return loader_fail(loader, value, "must be a string that is not empty");
    if (strlen(value->text.data) < value->text.length)
        return loader_fail(loader, value, "cannot hold \\u0000");
    *(const char **)field = value->text.data;
    return true;
}

bool read_names(struct loader *loader, const struct value *value, void *field)
{
    struct names *names = field;

    names->names = read_list(loader, value, read_string, sizeof(const char *), &names->count);
    return names->names;
}

bool read_file_name(struct loader *loader, const struct value *value, void *field)
{
    const char *name = NULL;

    if (!read_string(loader, value, &name))
        return false;
    *(const char **)field = path_resolve(loader->arena, path_folder(loader->path), name);
    return true;
}

bool read_duration(struct loader *loader, const struct value *value, void *field)
{
    return duration_parse(value->text, field) ||
           loader_fail(loader, value,
                       "must be a duration such as \"250ms\", \"30s\", \"5m\", \"2h\" or \"7d\", "
                       "or a number of seconds");
}

bool read_time_limit(struct loader *loader, const struct value *value, void *field)
{
    return read_duration(loader, value, field) &&
           (*(double *)field > 0 || loader_fail(loader, value, "must be longer than 0"));
}

/* One status, or a hundred for a class such as "5xx". */
struct status_range {
    int first, count;
};

static bool read_status_range(struct loader *loader, const struct value *value, void *field)
{
    struct status_range *range = field;
    const char *text = value->text.data;
    int64_t status = 0;

    if (value->text.length == 3 && text[0] >= '1' && text[0] <= '5' && strspn(text + 1, "xX") == 2)
        *range = (struct status_range){(text[0] - '0') * 100, 100};
    else if (value_to_integer(value, &status) && status >= 100 && status <= 999)
        *range = (struct status_range){(int)status, 1};
    else
        return loader_fail(loader, value,
                           "must be an HTTP status such as 429, or a class: \"5xx\"");
    return true;
}

static bool read_statuses(struct loader *loader, const struct value *value, void *field)
{
    size_t range_count = 0;
    const struct status_range *ranges =
        read_list(loader, value, read_status_range, sizeof(*ranges), &range_count);
    size_t count = 0;

    if (!ranges)
        return false;
    for (size_t i = 0; i < range_count; i++)
        count += (size_t)ranges[i].count;

    int *statuses = ARENA_NEW(loader->arena, int, count);

    *(struct status_list *)field = (struct status_list){statuses, count};
    for (size_t i = 0; i < range_count; i++) {
        for (int j = 0; j < ranges[i].count; j++)
            *statuses++ = ranges[i].first + j;
    }
    return true;
}

/* The innermost part of a template that does not compile, so that the error can name its line. */
static const struct value *find_culprit(struct loader *loader, const struct value *value)
{
    VALUE_FOR_EACH(child, value) {
        if (!template_compile(loader->arena, child, loader->err))
            return find_culprit(loader, child);
    }
    return value;
}

bool read_template(struct loader *loader, const struct value *value, void *field)
{
    const struct template *template = template_compile(loader->arena, value, loader->err);

    if (!template) {
        const struct value *culprit = find_culprit(loader, value);

        return loader_locate(loader, culprit);
    }
    *(const struct template **)field = template;
    return true;
}

bool read_text_template(struct loader *loader, const struct value *value, void *field)
{
    if (value->type != VALUE_STRING)
        return loader_fail(loader, value, "must be a string");
    return read_template(loader, value, field);
}

bool read_pairs(struct loader *loader, const struct value *value, void *field)
{
    if (value->type != VALUE_OBJECT)
        return loader_fail(loader, value, "must be an object, as in {\"name\": \"value\"}");
    VALUE_FOR_EACH(member, value) {
        if (strstr(member->name.data, "{{"))
            return loader_fail(loader, member, "only values are filled in, not names");
    }
    return read_template(loader, setting_without_nulls(loader->arena, value), field);
}

static bool check_header(struct loader *loader, const struct value *header)
{
    if (!header_name_is_valid(header->name))
        return loader_fail(loader, header,
                           "a header's name cannot hold a space, colon, control character or the "
                           "like; write {\"Name\": \"value\"}");
    if (value_is_container(header) || has_control_character(header->text))
        return loader_fail(loader, header, "must be one line of text");
    for (const struct value *later = header->next; later; later = later->next) {
        if (strcasecmp(header->name.data, later->name.data) == 0)
            return loader_fail(loader, later, "given twice, also as \"%s\"; keep one",
                               header->name.data);
    }
    return true;
}

static bool read_headers(struct loader *loader, const struct value *value, void *field)
{
    if (!read_pairs(loader, value, field))
        return false;
    VALUE_FOR_EACH(header, value) {
        if (!check_header(loader, header))
            return false;
    }
    return true;
}

/* Each test stands at the index of its enum condition_test. read_any_condition reads them all,
 * since null is a value that a test can ask for. */
const struct setting condition_settings[] = {
    {"path", TAKES_SELECTOR, DEFINES_DATA, .read = read_nothing},
    {"status", TAKES_STATUSES, DEFINES_DATA, .read = read_nothing},
    {"equals", TAKES_OTHER, DEFINES_DATA, .read = read_nothing},
    {"not_equals", TAKES_OTHER, DEFINES_DATA, .read = read_nothing},
    {"in", TAKES_OTHER, DEFINES_DATA, .read = read_nothing},
    {"contains", TAKES_OTHER, DEFINES_DATA, .read = read_nothing},
    {"exists", TAKES_FLAG, DEFINES_DATA, .read = read_nothing},
    {0},
};

static bool check_operand(struct loader *loader, const struct condition *condition)
{
    const struct value *operand = condition->operand;
    bool exists = false;

    if (!condition->path)
        return loader_fail(loader, operand, "needs a \"path\" beside it, to say what is tested");
    if (condition->test == TEST_IN && operand->type != VALUE_ARRAY)
        return loader_fail(loader, operand, "must be a list");
    return condition->test != TEST_EXISTS || read_flag(loader, operand, &exists);
}

static bool read_tests(struct loader *loader, const struct value *object, struct condition *last)
{
    for (enum condition_test test = TEST_EQUALS; test <= TEST_EXISTS; test++) {
        const struct value *operand = value_member(object, condition_settings[test].name);

        if (!operand)
            continue;
        if (last->operand) {
            struct condition *further = ARENA_NEW(loader->arena, struct condition, 1);

            *further = *last;
            last->also = further;
            last = further;
        }
        last->test = test;
        last->operand = operand;
        if (!check_operand(loader, last))
            return false;
    }
    return true;
}

/* A selector alone is short for {"path": selector}. */
static bool read_any_condition(struct loader *loader, const struct value *value, reader *read_path,
                               const struct condition **field)
{
    struct condition *condition = ARENA_NEW(loader->arena, struct condition, 1);
    bool is_short = value->type == VALUE_STRING;
    const struct value *path = is_short ? value : setting_given(value, "path");
    const struct value *status = setting_given(value, "status");

    *field = condition;
    condition->source = json_plain(loader->arena, value).data;
    condition->test = path ? TEST_TRUTH : TEST_NONE;
    if (!is_short && !check_names(loader, value, condition_settings))
        return false;
    if ((path && !read_path(loader, path, &condition->path)) ||
        (status && !read_statuses(loader, status, &condition->statuses)) ||
        !read_tests(loader, value, condition))
        return false;
    return path || condition->statuses.count > 0 ||
           loader_fail(loader, value, "a condition needs a \"path\" or a \"status\"");
}

bool read_condition(struct loader *loader, const struct value *value, void *field)
{
    return read_any_condition(loader, value, read_selector, field);
}

static bool read_record_condition(struct loader *loader, const struct value *value, void *field)
{
    const struct value *status = setting_given(value, "status");

    if (status)
        return loader_fail(loader, status,
                           "a record has no HTTP status; to test its field of that name, write "
                           "{\"path\": \"status\", \"equals\": ...}");
    return read_any_condition(loader, value, read_record_selector, field);
}

bool read_by_kind(struct loader *loader, const struct value *value, const struct setting *setting,
                  void *field)
{
    static reader *const readers[TAKES_OTHER + 1] = {
        [TAKES_FLAG] = read_flag,
        [TAKES_INTEGER] = read_integer,
        [TAKES_STRING] = read_string,
        [TAKES_NAMES] = read_names,
        [TAKES_FILE_NAME] = read_file_name,
        [TAKES_DURATION] = read_duration,
        [TAKES_TIME_LIMIT] = read_time_limit,
        [TAKES_STATUSES] = read_statuses,
        [TAKES_SELECTOR] = read_selector,
        [TAKES_RECORD_SELECTOR] = read_record_selector,
        [TAKES_CONDITION] = read_condition,
        [TAKES_RECORD_CONDITION] = read_record_condition,
        [TAKES_TEMPLATE] = read_template,
        [TAKES_TEXT_TEMPLATE] = read_text_template,
        [TAKES_PAIRS] = read_pairs,
        [TAKES_HEADERS] = read_headers,
    };

    switch (setting->kind) {
    case TAKES_WORD:
        return read_word(loader, value, setting->words, field);
    case TAKES_COUNT:
        return read_int(loader, value, setting->least, setting->most, field);
    case TAKES_OBJECT:
    case TAKES_SWITCH:
        return read_object(loader, value, setting->members, field);
    default:
        return readers[setting->kind](loader, value, field);
    }
}
