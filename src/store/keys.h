/* A row's key as one value, for the tables of pawl's own that refer to rows. It stays the same when
 * a key column is widened. A key of one column is an integer if it spells one, and otherwise text.
 * A longer one is a blob of its parts as text, with the byte 0xFF between them, which UTF-8 never
 * holds, and the byte 0xFE for a part that is null. This is stored, so it is part of the format.
 * Private to the store. */
#pragma once

#include "store/db.h"
#include "store/stage/rows.h"

/* Gives the connection three functions:
 *
 *   pawl_key(COLUMN, ...)     the key of a row
 *   pawl_key_part(KEY, N)     its part N, from 0, to compare with that column
 *   pawl_owner(TABLE, ITEMS)  the owner in _pawl_claims that stands for a walk's items */
MUST_USE bool keys_add_functions(sqlite3 *db, struct error *err);

/* Binds the key of a row that has count key cells. Borrows rows and scratch until the statement has
 * run. */
void keys_bind(sqlite3_stmt *statement, int parameter, const struct rows *rows,
               const struct row *row, size_t count, struct buffer *scratch);

/* Adds the bytes of a key that is not one integer. */
void keys_add_text(const struct rows *rows, const struct row *row, size_t count,
                   struct buffer *out);

/* Adds that key as people read it: its parts, with commas between them. */
void keys_describe(const struct rows *rows, const struct row *row, size_t count,
                   struct buffer *out);
