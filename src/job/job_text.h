/* A job file's bytes as JSON, however an editor saved them. */
#pragma once

#include "base/error.h"
#include "base/value.h"

/* Gives the whole value, and in *text the UTF-8 in arena that it borrows. NULL on failure:
 * PAWL_BAD_CONFIG, naming path and the line. */
MUST_USE const struct value *job_text_parse(struct arena *arena, const char *path,
                                            struct text *text, struct error *err);
