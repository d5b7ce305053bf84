/* Moves the members of a struct to and from the columns of pawl's own tables, so that each is named
 * once. Private to the store. */
#pragma once

#include "store/db.h"

/* A list of these ends with one that has no column. */
struct member {
    const char *column; /* in a list that is only read, any SQL expression */
    size_t offset;
    enum { MEMBER_INTEGER, MEMBER_BOOL, MEMBER_STRING, MEMBER_TIME, MEMBER_WORD } kind;
    const char *const *words; /* of an enum, in order, then NULL */
};

/* clang-format off */

/* An int64_t, a bool or a string, in the column that sql gives. */
#define MEMBER_AS(type, name, sql) {sql, offsetof(type, name), \
    _Generic(((type *)0)->name, int64_t: MEMBER_INTEGER, bool: MEMBER_BOOL, \
             const char *: MEMBER_STRING), NULL}
#define MEMBER(type, name) MEMBER_AS(type, name, #name)

/* An instant, which is stored in ISO 8601, or as null for 0. */
#define TIME_MEMBER_AS(type, name, sql) {sql, offsetof(type, name), MEMBER_TIME, NULL}
#define TIME_MEMBER(type, name) TIME_MEMBER_AS(type, name, #name)

/* An enum, which is stored as one of words. */
#define WORD_MEMBER(type, name, words) {#name, offsetof(type, name), MEMBER_WORD, words}

/* clang-format on */

/* Members are bound from this parameter on, which leaves the lower ones to the statement. */
enum { FIRST_MEMBER_PARAMETER = 10 };

/* These add "a, b, c", and the parameters that stand for them. */
void members_add_columns(const struct member *members, struct buffer *sql);
void members_add_parameters(const struct member *members, struct buffer *sql);

/* Borrows the strings of object until the statement has run. */
void members_bind(sqlite3_stmt *statement, const struct member *members, const void *object);

/* Fills object from the query's first columns. Strings are copied to arena. */
void members_read(sqlite3_stmt *query, const struct member *members, struct arena *arena,
                  void *object);
