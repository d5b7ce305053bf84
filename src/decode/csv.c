/* CSV's rows are visited twice: first to learn which columns hold only numbers, then for the
 * records. */
#include "base/number.h"
#include "decode/csv_layout.h"
#include "decode/csv_rows.h"
#include "decode/format.h"

#include <strings.h>

struct csv_table {
    struct record_output *output;
    bool numbered;               /* the first column has a number */
    size_t columns;              /* without those at the end that have no name and no values */
    bool textual[CSV_MAX_CELLS]; /* has a cell that is not a number */
    struct kept_row *kept, **kept_end; /* those of a small text, from the first visit */
};

struct kept_row {
    struct csv_row row;
    struct kept_row *next;
};

typedef bool row_visitor(struct csv_table *table, const struct csv_row *row, struct error *err);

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
    const char *nul = memchr(text.data, '\0', text.length);

    if (nul)
        return error_set(err, PAWL_BAD_DATA,
                         "the body has a NUL byte at offset %td, so it is not CSV; if it is "
                         "UTF-16, set \"encoding\"",
                         nul - document->text.data);
    if (document_advice(text, NULL))
        return error_set(err, PAWL_BAD_DATA, "this is not CSV%s", document_advice(text, ""));
    if (starts_like_json(text))
        return error_set(err, PAWL_BAD_DATA,
                         "this is not CSV; the body is JSON, perhaps an error. Check the URL, the "
                         "credentials and \"format\"");
    return true;
}

/* As in files that were joined, or that have the header which "fields" spells out. */
static bool repeats_header(const struct record_output *output, const struct csv_row *row)
{
    size_t index = 0;

    if (row->width < 2 && row->line > 1)
        return false;
    VALUE_FOR_EACH(cell, row->cells) {
        if (index < row->width &&
            (index >= output->names.count || !text_is(cell->text, output->names.names[index])))
            return false;
        index++;
    }
    return true;
}

/* A spreadsheet's last row of sums, under a column of numbers that it would turn into text. */
static bool is_total(const struct csv_table *table, const struct csv_row *row)
{
    const char *label = row->cells->child->text.data;

    return table->numbered && !table->textual[0] &&
           (strncasecmp(label, "total", 5) == 0 || strcasecmp(label, "grand total") == 0) &&
           row->rest.data[strspn(row->rest.data, ",;| \t\r\n")] == '\0';
}

/* Why the row cannot be laid under the header; NULL if it can. */
static const char *find_flaw(const struct csv_table *table, const struct csv_row *row)
{
    size_t names = table->output->names.count;

    if (!table->output->document->decoding->header_row)
        return NULL;
    if (row->width > names)
        return arena_printf(&table->output->scratch,
                            "CSV line %zu has %zu cells but the header has %zu; a cell may hold "
                            "the separator without quotes, or \"delimiter\" may need to be set",
                            row->line, row->width, names);
    if (row->count == 1 && names > 1 && !number_is(row->cells->child->text))
        return arena_printf(&table->output->scratch,
                            "CSV line %zu has one cell but the header has %zu; it may be a note, "
                            "or a row that was cut short",
                            row->line, names);
    if (is_total(table, row))
        return arena_printf(&table->output->scratch, "CSV line %zu looks like a row of totals",
                            row->line);
    return NULL;
}

static bool survey_row(struct csv_table *table, const struct csv_row *row, struct error *err)
{
    bool *textual = table->textual;

    (void)err;
    if (find_flaw(table, row)) {
        arena_clear(&table->output->scratch);
        return true;
    }
    table->columns = MAX(table->columns, row->width);
    table->numbered |= number_is(row->cells->child->text);
    VALUE_FOR_EACH(cell, row->cells) {
        *textual = *textual || (cell->type == VALUE_STRING && !number_is(cell->text));
        textual++;
    }
    return true;
}

static bool send_row(struct csv_table *table, const struct csv_row *row, struct error *err)
{
    const char *flaw = find_flaw(table, row);
    struct value *cells = row->cells;

    if (flaw) {
        struct record record = {value_new(&table->output->scratch, VALUE_OBJECT), cells,
                                .flaw = flaw};

        return record_output_send_record(table->output, record, err);
    }

    struct value *cell = cells->child;

    for (size_t i = 0; i < table->columns; i++, cell = cell->next) {
        if (!cell) {
            value_append(cells, value_new(&table->output->scratch, VALUE_NULL));
            cell = cells->last_child;
        }
        if (cell->type == VALUE_STRING && !table->textual[i])
            cell->type = VALUE_NUMBER;
        if (i + 1 == table->columns) {
            cell->next = NULL;
            cells->last_child = cell;
        }
    }
    return record_output_send(table->output, cells, err);
}

static void keep_row(struct csv_table *table, struct csv_rows *rows)
{
    struct kept_row *kept = ARENA_NEW(&rows->arena, struct kept_row, 1);

    kept->row = rows->row;
    *table->kept_end = kept;
    table->kept_end = &kept->next;
}

static bool visit_rows(struct csv_table *table, struct csv_rows *rows, row_visitor *visit,
                       struct error *err)
{
    struct record_output *output = table->output;
    bool at_header = output->document->decoding->header_row;

    for (; csv_rows_next(rows, err); at_header = false) {
        if (!rows->row.cells)
            return true;
        output->matched = true;
        if (output->wants_header) {
            record_output_take_header(output, rows->row.cells);
            table->columns = rows->row.width;
        }
        if (at_header || repeats_header(output, &rows->row))
            continue;
        if (rows->keeps_all)
            keep_row(table, rows);
        if (!visit(table, &rows->row, err))
            return false;
    }
    return false;
}

static bool send_csv(struct record_output *output, struct error *err)
{
    AUTO(csv_rows_done) struct csv_rows rows = {0};
    struct text text = output->document->text;
    const struct decoding *decoding = output->document->decoding;
    struct csv_layout layout = csv_find_layout(text, decoding->delimiter, decoding->header_row);
    struct csv_table table = {
        .output = output,
        .columns = MIN(decoding->fields.count, CSV_MAX_CELLS),
        .kept_end = &table.kept,
    };

    csv_rows_init(&rows, layout.table, layout.line, layout.delimiter);
    rows.keeps_all = text.length <= SMALL_TEXT / 4; /* a cell can be one byte */
    if (!visit_rows(&table, &rows, survey_row, err))
        return false;
    for (const struct kept_row *kept = table.kept; kept; kept = kept->next) {
        if (!send_row(&table, &kept->row, err))
            return false;
    }
    if (rows.keeps_all)
        return true;
    csv_rows_done(&rows);
    csv_rows_init(&rows, layout.table, layout.line, layout.delimiter);
    return visit_rows(&table, &rows, send_row, err);
}

const struct decoder csv_decoder = {
    .open = open_csv,
    .select = document_select_rows,
    .records = send_csv,
    .accept = "text/csv, */*;q=0.8",
    .unclosed = BODY_UNPROVEN,
};
