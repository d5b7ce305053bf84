/* Lays CSV's rows under their header. Every cell is text or null. */
#include "base/number.h"
#include "decode/csv/cell.h"
#include "decode/csv/cut.h"
#include "decode/csv/layout.h"
#include "decode/csv/rows.h"
#include "decode/format.h"

struct csv_table {
    struct record_output *output;
    struct csv_rows rows;
    struct text text; /* from the header on */
    size_t columns;   /* without those at the end that have no name */
    size_t named;     /* so many of the row's cells have their names */
    size_t subheader_line;
    bool has_header;
};

static void csv_table_done(struct csv_table *table)
{
    csv_rows_done(&table->rows);
}

static bool starts_like_json(struct text text)
{
    if (!text_starts(text, "{") && !text_starts(text, "["))
        return false;
    text = text_trim(text_after(text, 1));
    return text.length > 0 && strchr("\"{}[]", text.data[0]);
}

static bool open_csv(struct document *document, struct error *err)
{
    struct text text = text_trim(document->text);
    size_t first_line = strcspn(text.data, "\r\n");

    if (first_line < text.length && text.data[first_line] == '\0')
        return error_set(err, PAWL_BAD_DATA,
                         "the first line has a NUL byte, so this is not CSV; if it is UTF-16, set "
                         "\"encoding\"");
    if (document_advice(text, NULL))
        return error_set(err, PAWL_BAD_DATA, "this is not CSV%s", document_advice(text, ""));
    if (starts_like_json(text))
        return error_set(err, PAWL_BAD_DATA,
                         "this is not CSV; the body is JSON, perhaps an error. Check the URL, the "
                         "credentials and \"format\"");
    return true;
}

/* The row's first count cells, as an array. */
static struct value link_cells(const struct csv_row *row, size_t count)
{
    struct value *last = row->cells + count - 1;

    for (struct value *cell = row->cells; cell < last; cell++)
        cell->next = cell + 1;
    last->next = NULL;
    return (struct value){VALUE_ARRAY, .name = TEXT(""), .text = TEXT(""), .child = row->cells,
                          .last_child = last};
}

static void take_header(struct csv_table *table, const struct csv_layout *layout)
{
    struct document *document = table->output->document;
    const struct csv_row *row = &table->rows.row;
    struct value cells = link_cells(row, row->count);

    record_output_take_header(table->output, &cells);
    table->columns = row->width;
    table->rows.usual_count = row->count;
    if (layout->header_is_data)
        oddity_note(document, ODDITY_HEADER_IS_DATA,
                    "CSV line %zu is taken for the header, but looks like data. If the file has no "
                    "header, give the names of its columns in \"fields\"",
                    row->line);
    if (layout->rival_line)
        oddity_note(document, ODDITY_DOUBTFUL_HEADER,
                    "CSV line %zu is taken for the header, and line %zu for a title. If line %zu "
                    "is the header, give the names of the columns in \"fields\"",
                    row->line, layout->rival_line, layout->rival_line);
}

/* As in files that were joined, or that have the header which "fields" spells out. */
static bool repeats_header(const struct names *names, const struct csv_row *row)
{
    if ((row->width < 2 && row->line > 1) || row->width > names->count)
        return false;
    for (size_t i = 0; i < row->width; i++) {
        if (row->cells[i].text.data[0] != names->names[i][0] ||
            !text_is(row->cells[i].text, names->names[i]))
            return false;
    }
    return true;
}

/* Why the row cannot be laid under the header; NULL if it can. */
static const char *find_flaw(const struct csv_table *table, const struct csv_row *row)
{
    size_t names = table->output->names.count;

    if (!table->has_header)
        return NULL;
    if (row->width > names)
        return arena_printf(&table->output->scratch,
                            "CSV line %zu has %zu cells but the header has %zu; a cell may hold "
                            "the separator without quotes, or \"delimiter\" may need to be set",
                            row->line, row->width, names);
    if (row->count == 1 && names > 1 && !number_is(row->cells->text))
        return arena_printf(&table->output->scratch,
                            "CSV line %zu has one cell but the header has %zu; it may be a note, "
                            "or a row that was cut short",
                            row->line, names);
    return NULL;
}

static bool has_words_alone(const struct csv_row *row)
{
    return row->width == 1 && csv_cell_look(row->cells) == LOOK_WORDS;
}

static bool only_words_follow(const struct csv_rows *rows)
{
    AUTO(csv_rows_done) struct csv_rows later = {0};
    struct error ignored; /* it is reported when its row's turn comes */

    csv_rows_init(&later, rows->delimiter);
    later.rest = rows->rest;
    later.at_end = true;
    while (csv_rows_next(&later, &ignored) && has_words_alone(&later.row))
        continue;
    return later.row.width == 0 && later.rest.length == 0;
}

static bool announces_totals(const struct csv_row *row)
{
    const struct value *label = row->cells;

    while (label->type == VALUE_NULL)
        label++;
    return label + 1 < row->cells + row->width && csv_cell_announces_totals(label);
}

/* What a row may be, other than data. */
struct suspicion {
    const char *looks_like; /* NULL if it raises none */
    bool certain;
};

static struct suspicion examine_row(const struct csv_table *table)
{
    const struct csv_rows *rows = &table->rows;
    const struct csv_row *row = &rows->row;
    const struct suspicion none = {0};

    if (row->line == table->subheader_line)
        return (struct suspicion){"a second row of the header, with words above numbers", false};
    if (rows->rest.length > CSV_FOOT_BYTES || table->output->document->part.continues ||
        table->columns < 2)
        return none;

    bool totals = announces_totals(row);

    if ((!totals && (row->count == 1 || !has_words_alone(row))) || !only_words_follow(rows))
        return none;

    bool numbered = csv_is_numbered(table->text, rows->delimiter);
    bool is_note = csv_cell_is_note(row->cells);

    if (totals)
        return (struct suspicion){"a row of totals", numbered};
    if (!numbered && !row->after_gap && !is_note)
        return none;
    return (struct suspicion){"a note below the table", numbered || (row->after_gap && is_note)};
}

static void name_cells(struct csv_table *table, size_t count)
{
    struct record_output *output = table->output;

    for (size_t i = table->named; i < count; i++)
        table->rows.row.cells[i].name =
            text_of(i < output->names.count ? output->names.names[i]
                                            : record_output_name_cell(&output->names_arena, i));
    table->named = MAX(table->named, count);
}

static bool send_row(struct csv_table *table, struct error *err)
{
    const struct csv_row *row = &table->rows.row;
    struct suspicion suspicion = examine_row(table);

    if (suspicion.certain) {
        oddity_note(table->output->document, ODDITY_ROW_LEFT_OUT,
                    "CSV line %zu looks like %s. It is left out", row->line, suspicion.looks_like);
        return true;
    }

    const char *flaw = find_flaw(table, row);
    size_t count = flaw ? row->count : MAX(table->columns, row->width);

    csv_rows_pad(&table->rows, count);
    name_cells(table, count);

    struct value whole = link_cells(row, count);
    struct value fields = whole;
    struct record record = {&fields, &whole, .flaw = flaw};

    fields.type = VALUE_OBJECT;
    if (flaw)
        fields.child = fields.last_child = NULL;
    if (suspicion.looks_like)
        record.doubt = arena_printf(&table->output->scratch, "CSV line %zu looks like %s",
                                    row->line, suspicion.looks_like);
    return record_output_send_record(table->output, record, err);
}

static void note_repairs(struct document *document, const struct csv_row *row)
{
    if (row->had_nul)
        oddity_note(document, ODDITY_NUL, "CSV line %zu has a NUL byte; those are left out",
                    row->line);
    if (row->had_stray_quote)
        oddity_note(document, ODDITY_STRAY_QUOTE,
                    "a cell in line %zu starts with a quote that does not enclose it, so the "
                    "quotes in that line are kept as text",
                    row->line);
}

static bool send_csv(struct record_output *output, struct error *err)
{
    struct document *document = output->document;
    const struct decoding *decoding = document->decoding;
    struct csv_layout layout = csv_find_layout(decoding, document->text, document->part.follows);
    AUTO(csv_table_done)
    struct csv_table table = {
        .output = output,
        .text = text_after(document->text, layout.offset),
        .columns = MIN(decoding->fields.count, CSV_MAX_CELLS),
        .subheader_line = layout.subheader_line,
        .has_header = decoding->header_row,
    };
    struct csv_rows *rows = &table.rows;

    csv_rows_init(rows, layout.delimiter);
    rows->rest = table.text;
    rows->at_end = true;
    rows->next_line = layout.line + (size_t)document->part.lines_before;
    rows->usual_count = decoding->fields.count;
    while (csv_rows_next(rows, err)) {
        if (rows->row.width == 0)
            return true;
        output->matched = true;
        note_repairs(document, &rows->row);
        if (output->wants_header)
            take_header(&table, &layout);
        else if (!repeats_header(&output->names, &rows->row) && !send_row(&table, err))
            return false;
    }
    return false;
}

const struct decoder csv_decoder = {
    .open = open_csv,
    .select = document_select_rows,
    .records = send_csv,
    .cut = csv_cut,
    .accept = "text/csv, */*;q=0.8",
    .unclosed = BODY_UNPROVEN,
};
