/* DATABASE.cursor.json: each table's cursor and watermark, for people to read and to change.
 * Private to the store. */
#pragma once

#include "job/job.h"

struct cursor_file;

/* Starts with no entries. With a NULL database, it is never read or written. */
struct cursor_file *cursor_file_new(const char *database, const struct pawl_job *job);
void cursor_file_free(struct cursor_file *file);

/* A file that is missing, empty or zeroed has no entries. One that does not parse, or where a
 * person wrote what cannot be obeyed, is PAWL_BAD_CONFIG. */
MUST_USE bool cursor_file_load(struct cursor_file *file, struct error *err);

/* The table's entry if a person wrote or changed it, else NULL. Lives as long as the file. */
const struct value *cursor_file_edit(const struct cursor_file *file, const struct table *table);

/* Makes the entry pawl's own, with these JSON values (NULL for null), and replaces the file if
 * that changes it. Other tables' entries stay as they were found. In a job of many tables, the file
 * may wait for a later change, unless a person has edited it. */
MUST_USE bool cursor_file_save(struct cursor_file *file, const struct table *table,
                               const char *cursor, const char *since, struct error *err);

/* Writes any change that has waited. */
MUST_USE bool cursor_file_catch_up(struct cursor_file *file, struct error *err);
