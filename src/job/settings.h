/* The table of settings. Each setting has one entry, which gives its name, its kind, what it
 * defines and its default. The loader and the fingerprints work from these entries, and
 * tests/e2e/settings checks the JSON Schema and the manual against them.
 *
 * The table is a tree of lists, whose root is job_settings. Each list stands in the read_*.c file
 * of its subject, and ends with {0}. */
#pragma once

#include "base/value.h"

struct loader;

/* Checks value, which is not null, and stores what it means in field. */
typedef bool reader(struct loader *loader, const struct value *value, void *field);

/* What a setting's value looks like, and the type of its field unless it has its own reader. */
enum setting_kind {
    TAKES_FLAG = 1,         /* bool */
    TAKES_WORD,             /* an enum: the index of one of words */
    TAKES_COUNT,            /* int, from least to most */
    TAKES_INTEGER,          /* int64_t */
    TAKES_STRING,           /* const char *, not empty */
    TAKES_NAMES,            /* struct names */
    TAKES_FILE_NAME,        /* const char *, resolved against the job file's folder */
    TAKES_DURATION,         /* double */
    TAKES_TIME_LIMIT,       /* double, over 0 */
    TAKES_STATUSES,         /* struct status_list */
    TAKES_SELECTOR,         /* const struct selector *, for a response */
    TAKES_RECORD_SELECTOR,  /* the same, for a record */
    TAKES_CONDITION,        /* const struct condition *, for a response */
    TAKES_RECORD_CONDITION, /* the same, for a record */
    TAKES_TEMPLATE,         /* const struct template *, from any JSON */
    TAKES_TEXT_TEMPLATE,    /* the same, from a string */
    TAKES_PAIRS,            /* the same, from an object without its null members */
    TAKES_HEADERS,          /* pairs whose names are the same in any letter case */
    TAKES_OBJECT,           /* a struct, from which the offsets of members count */
    TAKES_SWITCH,           /* the same; true is short for {}, and false sets no field */

    /* These need their own reader. */
    TAKES_OBJECT_LIST,   /* a list of objects, each with the same members */
    TAKES_NAMED_OBJECTS, /* the same, under names that the job chooses */
    TAKES_OTHER,
};

/* What a change to the setting does to a table that has been collected. No value is 0, so that a
 * test can find an entry that does not say. */
enum setting_effect {
    DEFINES_NOTHING = 1, /* nor does any of its members, whatever their entries say */
    DEFINES_DATA,        /* it is part of table.fingerprint */
    DEFINES_ITEMS,       /* it is part of table.item_fingerprint */
    DEFINES_KEY,         /* its reader sets table.key_definition */
    DEFINES_BY_MEMBERS,  /* giving the object changes nothing; each member's entry decides */
};

/* A default that depends on another setting of the same object. */
struct default_case {
    const char *setting;
    const char *word;  /* the case holds if that setting is this word; for NULL, if it is given */
    const char *value; /* written like default_value */
};

#define DEFAULT_CASES(...) \
    .default_cases = (const struct default_case[]) \
    { \
        __VA_ARGS__, \
        { \
            0 \
        } \
    }

/* How a table's setting combines with the same setting at the top of the file. */
enum setting_merge { MERGE_REPLACES, MERGE_BY_MEMBER, MERGE_OWN_FIRST };

struct setting {
    const char *name;
    enum setting_kind kind;
    enum setting_effect defines;
    size_t offset; /* of its field */
    reader *read;  /* in place of its kind's reader */

    /* JSON, or a string without its quotes. With no default, the field stays 0. A fingerprint
     * leaves out what has its default, so it would not notice a new release's change to one. */
    const char *default_value;
    const struct default_case *default_cases; /* the first that holds replaces default_value */
    const char *default_at_least;             /* the duration that the default is raised to */

    const char *const *words; /* that it accepts in any letter case, then NULL */
    int least, most;
    const struct setting *members;
    const char *short_for; /* the member that a value stands for if it is not an object */
    enum setting_merge merge;
    unsigned only; /* the values of "type" beside it that it applies to, as flags; 0 for all */
    bool required; /* where it applies */
};

#define FLAG(number) (1U << (number))
#define WORDS(...) \
    .words = (const char *const[]) \
    { \
        __VA_ARGS__, NULL \
    }

/* An entry that stands for all those of another list, whose offsets count from list_offset. */
#define ALL_OF(list, list_offset) \
    { \
        .members = (list), .offset = (list_offset) \
    }

/* What may stand at the top of a job file, in one of its tables, and in a child table. */
extern const struct setting job_settings[], table_settings[], child_settings[];

/* Copies entry number index of the list, with ALL_OF spelled out. False past the last. */
MUST_USE bool setting_at(const struct setting *settings, size_t index, struct setting *setting);

/* The entry of that name; NULL if the list has none. */
const struct setting *setting_find(const struct setting *settings, const char *name);

/* The index in words of the value's text; -1 if it is none of them, or words is NULL. */
int setting_word_index(const char *const *words, const struct value *value);

/* The member, unless it is absent or null. */
const struct value *setting_given(const struct value *object, const char *name);

/* What the text of a default_value means. */
struct value *setting_parse_default(struct arena *arena, const char *text);

/* The default of the setting of that name in object, whose list is settings. NULL if none. */
const struct value *setting_default(struct arena *arena, const struct setting *settings,
                                    const char *name, const struct value *object);

/* What object gives for the setting, else its default. */
const struct value *setting_value(struct arena *arena, const struct setting *settings,
                                  const char *name, const struct value *object);

/* The object that a short form stands for, or else value itself. NULL for a switch that is off. */
const struct value *setting_long_form(struct arena *arena, const struct setting *setting,
                                      const struct value *value);

/* An empty array or object. An error about it names the line and setting of model. */
struct value *setting_stand_in(struct arena *arena, enum value_type type,
                               const struct value *model);

/* A copy of object without its null members. */
struct value *setting_without_nulls(struct arena *arena, const struct value *object);
