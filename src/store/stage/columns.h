/* Which column holds each field, what it has held, and so what type it has. Private to the store;
 * used by whichever thread has the connection. */
#pragma once

#include "store/db.h"
#include "store/stage/rows.h"

struct collection;

struct stored_column {
    const char *name; /* NULL if the field has no column yet */
    unsigned kinds, staged_kinds;
    bool in_table;
};

struct columns {
    struct stored_column of[FIELDS_CAPACITY]; /* by field number */
    size_t count;                             /* no field from this number on has one */
    struct taken_name *taken;                 /* the table's real columns, the user's too */
    struct arena arena;
};

/* Reads _pawl_columns. With add_fields, it numbers fields that the collection has not met, which
 * only the engine's thread may do; the writer finds them numbered already. */
MUST_USE bool columns_load(sqlite3 *db, struct collection *collection, bool add_fields,
                           struct error *err);

/* Records what a page's fields hold (kinds may be NULL), and names new columns. Sets *reshaped if
 * staging needs a column more, or a wider key. */
MUST_USE bool columns_note(sqlite3 *db, struct collection *collection, const uint8_t *kinds,
                           bool *reshaped, struct error *err);

/* The declared type that bends none of the values that the field has held; "" for none. */
const char *columns_type(const struct collection *collection, size_t field);

/* Whether a row's _hash is a column apart from its key. */
bool columns_has_hash(const struct collection *collection);

/* Adds pattern once for each key column, or for each other field's column, with separator
 * between them. pattern is db_format's, and may use the name twice. */
void columns_add_keys(const struct collection *collection, const char *pattern,
                      const char *separator, struct buffer *sql);
void columns_add_values(const struct collection *collection, const char *pattern,
                        const char *separator, struct buffer *sql);
