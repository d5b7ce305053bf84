/* Shows the tests what the program knows about settings, as JSON. With no argument it prints the
 * table of settings. Given a job file, it prints the fingerprints of the job's last table. */
#include "base/json.h"
#include "job/job.h"
#include "job/settings.h"

#include <stdio.h>

#define NAMED(constant) [constant] = #constant

static const char *const kinds[TAKES_OTHER + 1] = {
    NAMED(TAKES_FLAG),        NAMED(TAKES_WORD),
    NAMED(TAKES_COUNT),       NAMED(TAKES_INTEGER),
    NAMED(TAKES_STRING),      NAMED(TAKES_NAMES),
    NAMED(TAKES_FILE_NAME),   NAMED(TAKES_DURATION),
    NAMED(TAKES_TIME_LIMIT),  NAMED(TAKES_STATUSES),
    NAMED(TAKES_SELECTOR),    NAMED(TAKES_RECORD_SELECTOR),
    NAMED(TAKES_CONDITION),   NAMED(TAKES_RECORD_CONDITION),
    NAMED(TAKES_TEMPLATE),    NAMED(TAKES_TEXT_TEMPLATE),
    NAMED(TAKES_PAIRS),       NAMED(TAKES_HEADERS),
    NAMED(TAKES_OBJECT),      NAMED(TAKES_SWITCH),
    NAMED(TAKES_OBJECT_LIST), NAMED(TAKES_NAMED_OBJECTS),
    NAMED(TAKES_OTHER),
};

static const char *const effects[] = {
    NAMED(DEFINES_NOTHING), NAMED(DEFINES_DATA),       NAMED(DEFINES_ITEMS),
    NAMED(DEFINES_KEY),     NAMED(DEFINES_BY_MEMBERS),
};

static struct arena arena;

static void put_string(struct value *container, const char *name, const char *string)
{
    value_put(&arena, container, name,
              string ? value_string(&arena, text_of(string)) : value_new(&arena, VALUE_NULL));
}

static void put_integer(struct value *object, const char *name, int64_t integer)
{
    value_put(&arena, object, name, value_integer(&arena, integer));
}

static void put_default(struct value *object, const char *text)
{
    value_put(&arena, object, "default",
              text ? setting_parse_default(&arena, text) : value_new(&arena, VALUE_NULL));
}

static const struct value *describe_cases(const struct default_case *cases)
{
    struct value *list = value_new(&arena, VALUE_ARRAY);

    for (; cases && cases->setting; cases++) {
        struct value *each = value_new(&arena, VALUE_OBJECT);

        put_string(each, "setting", cases->setting);
        put_string(each, "word", cases->word);
        put_default(each, cases->value);
        value_append(list, each);
    }
    return list;
}

static const struct value *describe(const struct setting *settings)
{
    struct value *list = value_new(&arena, VALUE_ARRAY);
    struct setting setting;

    for (size_t i = 0; settings && setting_at(settings, i, &setting); i++) {
        struct value *entry = value_new(&arena, VALUE_OBJECT);
        struct value *words = value_new(&arena, VALUE_ARRAY);

        for (const char *const *word = setting.words; word && *word; word++)
            put_string(words, NULL, *word);
        put_string(entry, "name", setting.name);
        put_string(entry, "kind", kinds[setting.kind]);
        put_string(entry, "defines", effects[setting.defines]);
        put_default(entry, setting.default_value);
        value_put(&arena, entry, "cases", describe_cases(setting.default_cases));
        put_string(entry, "at_least", setting.default_at_least);
        value_put(&arena, entry, "words", words);
        put_string(entry, "short_for", setting.short_for);
        put_integer(entry, "least", setting.least);
        put_integer(entry, "most", setting.most);
        put_integer(entry, "only", setting.only);
        put_integer(entry, "required", setting.required);

        /* A table's settings are listed once, at the top, and a child's are among them. */
        bool is_listed = setting.members == table_settings || setting.members == child_settings;

        value_put(&arena, entry, "members", describe(is_listed ? NULL : setting.members));
        value_append(list, entry);
    }
    return list;
}

static const struct value *describe_fingerprints(const char *path, struct error *err)
{
    AUTO(pawl_job_free_at) struct pawl_job *job = job_load(path, err);

    if (!job)
        return NULL;

    const struct table *table = &job->tables[job->table_count - 1];
    struct value *object = value_new(&arena, VALUE_OBJECT);

    put_integer(object, "data", (int64_t)table->fingerprint);
    put_integer(object, "items", (int64_t)table->item_fingerprint);
    put_integer(object, "format_1", (int64_t)table->format_1_fingerprint);
    put_string(object, "key", table->key_definition);
    return object;
}

int main(int argc, char **argv)
{
    struct error err = {0};
    const struct value *value =
        argc > 1 ? describe_fingerprints(argv[1], &err) : describe(job_settings);

    if (value)
        puts(json_print(&arena, value).data);
    else
        fprintf(stderr, "%s\n", err.message);
    arena_done(&arena);
    return !value;
}
