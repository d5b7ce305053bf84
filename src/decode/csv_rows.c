#include "decode/csv_rows.h"

#include "base/memory.h"

enum { OPTIONS = CSV_STRICT | CSV_STRICT_FINI, CELL_BLOCK = 64 * 1024 };

void csv_rows_init(struct csv_rows *rows, struct text text, size_t line, char delimiter)
{
    *rows = (struct csv_rows){.row.rest = text, .next_line = line};
    csv_init(&rows->parser, OPTIONS);
    csv_set_delim(&rows->parser, (unsigned char)delimiter);
    csv_set_blk_size(&rows->parser, CELL_BLOCK);
}

void csv_rows_done(struct csv_rows *rows)
{
    csv_free(&rows->parser);
    arena_done(&rows->arena);
}

static void add_cell(void *data, size_t length, void *context)
{
    struct csv_rows *rows = context;

    if (++rows->row.count > CSV_MAX_CELLS)
        return;
    if (length > 0)
        rows->row.width = rows->row.count;
    value_append(rows->row.cells, length > 0
                                      ? value_string(&rows->arena, (struct text){data, length})
                                      : value_new(&rows->arena, VALUE_NULL));
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    ((struct csv_rows *)context)->row_ended = true;
}

static bool feed(struct csv_rows *rows, struct text text, struct error *err)
{
    struct csv_parser *parser = &rows->parser;

    for (;;) {
        text = text_after(text, csv_parse(parser, text.data, text.length, add_cell, end_row, rows));
        if (text.length == 0)
            return true;
        if (csv_error(parser) != CSV_EPARSE)
            memory_exhausted();
        if (parser->quoted)
            return error_set(err, PAWL_BAD_DATA,
                             "invalid CSV at line %zu: a quoted cell has a quote inside it that is "
                             "not doubled, or no closing quote",
                             rows->row.line);

        /* In a cell that is not quoted, as in 5" disk, a quote can only mean itself. */
        csv_set_opts(parser, 0);
        text = text_after(text, csv_parse(parser, text.data, 1, add_cell, end_row, rows));
        csv_set_opts(parser, OPTIONS);
    }
}

/* Feeds whole lines, so that the parser stops after one row. */
static bool read_row(struct csv_rows *rows, struct error *err)
{
    if (!rows->keeps_all)
        arena_clear(&rows->arena);
    rows->row.cells = value_new(&rows->arena, VALUE_ARRAY);
    rows->row.line = rows->next_line;
    rows->row.count = rows->row.width = 0;
    rows->row_ended = false;
    do {
        struct text line = {rows->row.rest.data, strcspn(rows->row.rest.data, "\r\n")};
        struct text end = text_after(rows->row.rest, line.length);

        line.length += text_starts(end, "\r\n") ? 2 : end.length > 0;
        rows->row.rest = text_after(rows->row.rest, line.length);
        rows->next_line++;
        if (!feed(rows, line, err))
            return false;
    } while (!rows->row_ended && rows->parser.quoted && rows->row.rest.length > 0);
    if (!rows->row_ended && csv_fini(&rows->parser, add_cell, end_row, rows) != 0)
        return error_set(err, PAWL_BAD_DATA,
                         "invalid CSV at line %zu: a quoted cell is never closed; the file may be "
                         "cut short",
                         rows->row.line);
    if (rows->row.count > CSV_MAX_CELLS)
        return error_set(err, PAWL_BAD_DATA, "CSV line %zu has more than the limit of %d cells",
                         rows->row.line, CSV_MAX_CELLS);
    return true;
}

bool csv_rows_next(struct csv_rows *rows, struct error *err)
{
    for (rows->row.after_gap = false; rows->row.rest.length > 0; rows->row.after_gap = true) {
        if (!read_row(rows, err))
            return false;
        if (rows->row.width > 0)
            return true;
    }
    rows->row.cells = NULL;
    return true;
}
