/* Statements about one table's entries in pawl's own tables, each prepared once. Private to the
 * store.
 *
 * sql is a string literal. In it, ?1 is the table's name, and ?2 onwards are the parameters given.
 * The first %s stands for the columns of members, and the second for their values. */
#pragma once

#include "store/members.h"

/* All zero but for db and table is a new set. */
struct statements {
    sqlite3 *db;
    const char *table;
    struct prepared *prepared;
    size_t count;
};

void statements_done(struct statements *statements);

struct parameter {
    enum { PARAMETER_NONE, PARAMETER_INTEGER, PARAMETER_STRING } kind;
    int64_t integer;
    const char *string;
};

#define INTEGER(value) ((struct parameter){PARAMETER_INTEGER, .integer = (value)})
#define STRING(value) ((struct parameter){PARAMETER_STRING, .string = (value)})
#define PARAMETERS(...) ((const struct parameter[]){__VA_ARGS__, {.kind = PARAMETER_NONE}})

/* The statement with its parameters bound; NULL on failure. members and parameters may be NULL. */
MUST_USE sqlite3_stmt *statements_get(struct statements *statements, const char *sql,
                                      const struct member *members,
                                      const struct parameter *parameters, struct error *err);

MUST_USE bool statements_run(struct statements *statements, const char *sql,
                             const struct parameter *parameters, struct error *err);

/* Runs it with the members of object. */
MUST_USE bool statements_write(struct statements *statements, const char *sql,
                               const struct parameter *parameters, const struct member *members,
                               const void *object, struct error *err);

/* Fills object from the first row, and leaves it as it is if there is none. */
MUST_USE bool statements_read(struct statements *statements, const char *sql,
                              const struct parameter *parameters, const struct member *members,
                              struct arena *arena, void *object, struct error *err);
