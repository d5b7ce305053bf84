/* CSV is read twice: first to learn which columns hold only numbers, then for the records. */
#include "base/number.h"
#include "decode/csv_layout.h"
#include "decode/csv_rows.h"
#include "decode/format.h"

#include <strings.h>

struct csv_table {
    struct sink *sink;
    struct csv_layout layout;
    bool numbered;               /* the first column has a number */
    size_t columns;              /* without those at the end that have no name and no values */
    bool textual[CSV_MAX_CELLS]; /* has a cell that is not a number */
};

typedef bool row_visitor(struct csv_table *table, struct csv_rows *rows, struct error *err);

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
    if (*document_markup_hint(text))
        return error_set(err, PAWL_BAD_DATA, "this is not CSV%s", document_markup_hint(text));
    if (starts_like_json(text))
        return error_set(err, PAWL_BAD_DATA,
                         "this is not CSV; the body is JSON, perhaps an error. Check the URL, the "
                         "credentials and \"format\"");
    return true;
}

/* As in files that were joined, or that have the header which "fields" spells out. */
static bool repeats_header(const struct sink *sink, const struct csv_rows *rows)
{
    size_t index = 0;

    if (rows->width < 2 && rows->line > 1)
        return false;
    VALUE_FOR_EACH(cell, rows->row) {
        if (index < rows->width &&
            (index >= sink->names.count || !text_is(cell->text, sink->names.names[index])))
            return false;
        index++;
    }
    return true;
}

/* A spreadsheet's last row of sums, under a column of numbers that it would turn into text. */
static bool is_total(const struct csv_table *table, const struct csv_rows *rows)
{
    const char *label = rows->row->child->text.data;

    return table->numbered && !table->textual[0] &&
           (strncasecmp(label, "total", 5) == 0 || strcasecmp(label, "grand total") == 0) &&
           rows->rest.data[strspn(rows->rest.data, ",;| \t\r\n")] == '\0';
}

/* Why the row cannot be laid under the header; NULL if it can. */
static const char *find_flaw(const struct csv_table *table, struct csv_rows *rows)
{
    size_t names = table->sink->names.count;

    if (!table->sink->document->decoding->header_row)
        return NULL;
    if (rows->width > names)
        return arena_printf(&rows->arena,
                            "CSV line %zu has %zu cells but the header has %zu; a cell may hold "
                            "the separator without quotes, or \"delimiter\" may need to be set",
                            rows->line, rows->width, names);
    if (rows->cells == 1 && names > 1 && !number_is(rows->row->child->text))
        return arena_printf(&rows->arena,
                            "CSV line %zu has one cell but the header has %zu; it may be a note, "
                            "or a row that was cut short",
                            rows->line, names);
    if (is_total(table, rows))
        return arena_printf(&rows->arena, "CSV line %zu looks like a row of totals", rows->line);
    return NULL;
}

static bool survey_row(struct csv_table *table, struct csv_rows *rows, struct error *err)
{
    bool *textual = table->textual;

    (void)err;
    if (find_flaw(table, rows))
        return true;
    table->columns = MAX(table->columns, rows->width);
    table->numbered |= number_is(rows->row->child->text);
    VALUE_FOR_EACH(cell, rows->row) {
        *textual = *textual || (cell->type == VALUE_STRING && !number_is(cell->text));
        textual++;
    }
    return true;
}

static bool send_row(struct csv_table *table, struct csv_rows *rows, struct error *err)
{
    const char *flaw = find_flaw(table, rows);
    struct value *row = rows->row;

    if (flaw) {
        struct record record = {value_new(&rows->arena, VALUE_OBJECT), row, .flaw = flaw};

        return sink_send_record(table->sink, record, err);
    }

    struct value *cell = row->child;

    for (size_t i = 0; i < table->columns; i++, cell = cell->next) {
        if (!cell) {
            value_append(row, value_new(&rows->arena, VALUE_NULL));
            cell = row->last_child;
        }
        if (cell->type == VALUE_STRING && !table->textual[i])
            cell->type = VALUE_NUMBER;
        if (i + 1 == table->columns) {
            cell->next = NULL;
            row->last_child = cell;
        }
    }
    return sink_send(table->sink, row, err);
}

static bool visit_rows(struct csv_table *table, row_visitor *visit, struct error *err)
{
    AUTO(csv_rows_done) struct csv_rows rows = {0};
    struct sink *sink = table->sink;
    bool at_header = sink->document->decoding->header_row;

    csv_rows_init(&rows, table->layout.table, table->layout.line, table->layout.delimiter);
    for (; csv_rows_next(&rows, err); at_header = false) {
        if (!rows.row)
            return true;
        sink->matched = true;
        if (sink->wants_header) {
            sink_take_header(sink, rows.row);
            table->columns = rows.width;
        }
        if (!at_header && !repeats_header(sink, &rows) && !visit(table, &rows, err))
            return false;
    }
    return false;
}

static bool send_csv(struct sink *sink, struct error *err)
{
    const struct decoding *decoding = sink->document->decoding;
    struct csv_table table = {
        .sink = sink,
        .layout = csv_find_layout(sink->document->text, decoding->delimiter, decoding->header_row),
        .columns = MIN(decoding->fields.count, CSV_MAX_CELLS),
    };

    return visit_rows(&table, survey_row, err) && visit_rows(&table, send_row, err);
}

const struct decoder csv_decoder = {open_csv, document_select_rows, send_csv};
