/* Reading settings by their entries in the table of settings, and saying where one is wrong. */
#pragma once

#include "base/spelling.h"
#include "job/job.h"
#include "job/settings.h"

struct loader {
    struct arena *arena;
    const char *path;
    struct text text;
    const struct value *root;

    /* While a table is read; NULL while the top of the file is. */
    const struct value *own;    /* the table's object, as written */
    const struct value *merged; /* own, merged with the top of the file */
    const struct table *table;
    struct table
        *collected; /* the table that makes the requests: table, or the one it is part of */

    struct error *err;
};

void loader_report(struct loader *loader, const struct value *value, const char *format, ...)
    PRINTF_LIKE(3);

/* Fails with the file, line and setting of value, and gives false. */
#define loader_fail(loader, value, ...) (loader_report(loader, value, __VA_ARGS__), error_false())

/* Puts the file, line and setting of value before the error that another module has just set. */
#define loader_locate(loader, value) loader_fail(loader, value, "%s", (loader)->err->message)

/* Whether value comes from the top of the file, and not from the table that is being read. */
bool loader_inherits(const struct loader *loader, const struct value *value);

/* path itself if it is absolute, else path under folder. */
const char *path_resolve(struct arena *arena, struct text folder, const char *path);

/* The start of path, up to and including its last slash. */
struct text path_folder(const char *path);

/* Fails on a name that stands twice in one object, anywhere in value. */
MUST_USE bool check_duplicates(struct loader *loader, const struct value *value);

/* Fails unless object is a JSON object, and settings has an entry for each of its members. */
MUST_USE bool check_names(struct loader *loader, const struct value *object,
                          const struct setting *settings);

/* Reads each of settings in turn into its field in base: the member of object, or its default if
 * the member is absent or null. */
MUST_USE bool read_members(struct loader *loader, const struct value *object,
                           const struct setting *settings, void *base);

/* check_names, then read_members. */
MUST_USE bool read_object(struct loader *loader, const struct value *object,
                          const struct setting *settings, void *base);

/* Reads value as the setting's kind says, whether or not the setting has its own reader. */
MUST_USE bool read_by_kind(struct loader *loader, const struct value *value,
                           const struct setting *setting, void *field);

/* Reads one of words, in any letter case, as its index. */
MUST_USE bool read_word(struct loader *loader, const struct value *value, const char *const *words,
                        int *index);
MUST_USE bool read_int(struct loader *loader, const struct value *value, int least, int most,
                       int *field);

/* Reads a list, or one value that stands for a list of one, into a new array. NULL on failure. */
MUST_USE void *read_list(struct loader *loader, const struct value *value, reader *read,
                         size_t size, size_t *count);

/* For a setting that is ignored, or that the reader of its object takes care of. */
reader read_nothing;

/* The readers of kinds that other readers build on. enum setting_kind gives their fields. */
reader read_flag, read_string, read_names, read_file_name, read_duration, read_time_limit;
reader read_selector, read_record_selector, read_condition;
reader read_regex; /* const struct regex * */
reader read_sql;   /* const struct selector *, from what would follow its "sql:" */
reader read_template, read_text_template, read_pairs;

/* Notes the environment variables of an expression that stands outside a template. */
void note_variables(struct loader *loader, const struct sql_expression *sql);

/* The members of a condition. */
extern const struct setting condition_settings[];
