/* libcsv as an iterator over rows. */
#pragma once

#include "base/error.h"
#include "base/value.h"

#include <csv.h>

#define CSV_MAX_CELLS 16384

struct csv_row {
    struct value *cells; /* an array of strings, with null for an empty cell; NULL after the last */
    size_t line;         /* where it starts */
    size_t count, width; /* of its cells: all, and up to the last that is not empty */
    bool after_gap;      /* empty rows came before it */
    struct text rest;    /* of the text */
};

struct csv_rows {
    struct csv_row row;
    bool keeps_all; /* a row's cells last until csv_rows_done, not just until the next row */
    struct arena arena;

    struct csv_parser parser;
    size_t next_line;
    bool row_ended;
};

/* text ends in a NUL and holds no other. line is the number of its first. */
void csv_rows_init(struct csv_rows *rows, struct text text, size_t line, char delimiter);
void csv_rows_done(struct csv_rows *rows);

/* Reads the next row that is not empty; after the last, row.cells is NULL. Fails with
 * PAWL_BAD_DATA. */
MUST_USE bool csv_rows_next(struct csv_rows *rows, struct error *err);
