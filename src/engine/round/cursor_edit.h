/* Obeys what a person wrote in the cursor file. */
#pragma once

#include "engine/table_run.h"

/* Begins the table's round as edit asks, or moves the unfinished one. An entry that cannot
 * be obeyed is PAWL_BAD_CONFIG, and stays in the file. */
MUST_USE bool cursor_edit_obey(struct table_run *run, const struct value *edit, struct error *err);
