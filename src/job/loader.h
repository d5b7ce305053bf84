/* Reading settings by tables that describe them, and saying where one is wrong. */
#pragma once

#include "base/spelling.h"
#include "job/job.h"

struct loader {
    struct arena *arena;
    const char *path;
    struct text text;
    const struct value *root;

    /* While a table is read; NULL for the defaults at the top. */
    const struct value *own;    /* the table's object, as written */
    const struct value *merged; /* with the defaults */
    const struct table *table;

    struct error *err;
};

/* Checks value, which is not null, and stores what it means in field. */
typedef bool reader(struct loader *loader, const struct value *value, void *field);

/* A list of these ends with one that has no name. Each has read, choices, most or members. */
struct setting {
    const char *name;
    size_t offset; /* of its field */
    reader *read;
    const char *const *choices;    /* for an enum: its names in order, then NULL */
    int least, most;               /* for an int */
    const struct setting *members; /* for an object whose members' offsets count from the field */
    unsigned only;                 /* the types that it applies to, as flags; 0 for all */
    bool required;                 /* where it applies */
};

#define FLAG(number) (1U << (number))

void loader_report(struct loader *loader, const struct value *value, const char *format, ...)
    PRINTF_LIKE(3);

/* Fails with the file, line and setting of value, and gives false. */
#define loader_fail(loader, value, ...) (loader_report(loader, value, __VA_ARGS__), error_false())

/* Adds those to the error that another module has just set. */
#define loader_locate(loader, value) loader_fail(loader, value, "%s", (loader)->err->message)

/* Whether the table at work has value from the top of the file. */
bool loader_inherits(const struct loader *loader, const struct value *value);

/* The member, unless it is absent or null. */
const struct value *setting_given(const struct value *object, const char *name);

/* A path from folder, which is given with its length, unless it is absolute. */
const char *path_resolve(struct arena *arena, struct text folder, const char *path);
struct text path_folder(const char *path);

/* Fails on a name that stands twice in one object, anywhere in value. */
MUST_USE bool check_duplicates(struct loader *loader, const struct value *value);

/* Fails unless object is one, and each of its members is in one of the lists, which end in NULL. */
MUST_USE bool check_names(struct loader *loader, const struct value *object,
                          const struct setting *const *lists);

/* Reads the members that settings name, in that order. Null leaves the field as it is. */
MUST_USE bool read_members(struct loader *loader, const struct value *object,
                           const struct setting *settings, void *base);

/* check_names, then read_members. */
MUST_USE bool read_object(struct loader *loader, const struct value *object,
                          const struct setting *settings, void *base);

/* The same where the first setting is "type", which decides which of the others apply. */
MUST_USE bool read_typed_object(struct loader *loader, const struct value *object,
                                const struct setting *settings, void *base);

/* Reads one of choices, in any letter case, as its index. */
MUST_USE bool read_choice(struct loader *loader, const struct value *value,
                          const char *const *choices, int *index);
MUST_USE bool read_int(struct loader *loader, const struct value *value, int least, int most,
                       int *field);

/* Reads a list, or one value that stands for a list of one, into a new array. NULL on failure. */
MUST_USE void *read_list(struct loader *loader, const struct value *value, reader *read,
                         size_t size, size_t *count);

/* Readers of the kinds of value that many settings share, with the type of their field. */
reader read_nothing;
reader read_bool;            /* bool */
reader read_int64;           /* int64_t */
reader read_string;          /* const char *, not empty */
reader read_names;           /* struct names */
reader read_file_name;       /* const char *, resolved against the job file's folder */
reader read_duration;        /* double */
reader read_time_limit;      /* double, over 0 */
reader read_statuses;        /* struct status_list */
reader read_template;        /* const struct template * */
reader read_text_template;   /* the same, for a string */
reader read_selector;        /* const struct selector *, for a response */
reader read_record_selector; /* the same, for a record */
reader read_condition;       /* const struct condition *, for a response */
reader read_record_condition;
