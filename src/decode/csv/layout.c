#include "decode/csv/layout.h"

#include "decode/csv/cell.h"
#include "decode/csv/rows.h"

#include <stdlib.h>
#include <strings.h>

enum { SAMPLE_ROWS = 64, SAMPLE_COLUMNS = 24 };

struct sampled_row {
    size_t offset, line; /* of it, or of the empty rows before it */
    size_t own_line;
    size_t cells, width;
    bool after_gap, is_note;
    bool has_span; /* an empty cell between two that are not */
    unsigned char looks[SAMPLE_COLUMNS];
};

/* The first rows of a file, as one separator splits them. */
struct sample {
    char delimiter;
    struct sampled_row rows[SAMPLE_ROWS];
    size_t count;
    size_t end; /* of the last */
};

static void take_sample(struct sample *sample, struct text head, size_t offset)
{
    AUTO(csv_rows_done) struct csv_rows rows = {0};
    const struct csv_row *row = &rows.row;
    struct error ignored; /* a wrong separator breaks quoting, and reading reports the rest */

    csv_rows_init(&rows, sample->delimiter);
    rows.rest = text_after(head, offset);
    rows.at_end = true;
    for (sample->count = 0; sample->count < SAMPLE_ROWS; sample->count++) {
        struct sampled_row *sampled = &sample->rows[sample->count];

        *sampled = (struct sampled_row){head.length - rows.rest.length, .line = rows.next_line};
        if (!csv_rows_next(&rows, &ignored) || row->width == 0)
            return;
        sample->end = head.length - rows.rest.length;
        sampled->own_line = row->line;
        sampled->cells = rows.usual_count = row->count;
        sampled->width = row->width;
        sampled->after_gap = row->after_gap;
        sampled->is_note = csv_cell_is_note(row->cells);
        for (size_t i = 1; i < row->width; i++)
            sampled->has_span |=
                row->cells[i].type == VALUE_NULL && row->cells[i - 1].type != VALUE_NULL;
        for (size_t i = 0; i < MIN(row->width, SAMPLE_COLUMNS); i++)
            sampled->looks[i] = (unsigned char)csv_cell_look(&row->cells[i]);
    }
}

static int compare_sizes(const void *a, const void *b)
{
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

/* The median width, leaving out single cells where rows of several cells follow them. */
static size_t usual_width(const struct sample *sample)
{
    size_t widths[SAMPLE_ROWS];
    size_t count = 0;

    for (size_t i = 0; i < sample->count; i++) {
        if (count > 0 || sample->rows[i].width > 1)
            widths[count++] = sample->rows[i].width;
    }
    qsort(widths, count, sizeof(*widths), compare_sizes);
    return count > 0 ? widths[count / 2] : 1;
}

/* What a column holds below a row. The sample's last row and single cells may be totals or notes,
 * so words there count only where nothing else is known. */
static enum cell_look look_below(const struct sample *sample, size_t row, size_t column)
{
    enum cell_look look = LOOK_EMPTY;

    for (size_t i = row + 1; i < sample->count; i++) {
        const struct sampled_row *below = &sample->rows[i];
        bool may_close = below->width == 1 || i + 1 == sample->count || below[1].width == 1;

        if (below->looks[column] != LOOK_WORDS || !may_close || look == LOOK_EMPTY)
            look = MAX(look, (enum cell_look)below->looks[column]);
    }
    return look;
}

/* What the columns of numbers and dates below a row say of it. */
enum verdict { COULD_BE_EITHER, IS_NAMES, IS_DATA };

static enum verdict judge(const struct sample *sample, size_t row)
{
    size_t names = 0;
    size_t values = 0;

    for (size_t column = 0; column < MIN(sample->rows[row].width, SAMPLE_COLUMNS); column++) {
        enum cell_look own = sample->rows[row].looks[column];
        enum cell_look below = look_below(sample, row, column);

        if (own == LOOK_EMPTY || below == LOOK_EMPTY || below == LOOK_WORDS)
            continue;

        /* Years and dates are the names of a wide table's columns of numbers. */
        if (own == below || (own == LOOK_NUMBER && below == LOOK_YEAR))
            values++;
        else
            names++;
    }
    if (names > 0 && values > 0)
        return COULD_BE_EITHER;
    return names > 0 ? IS_NAMES : values > 0 ? IS_DATA : COULD_BE_EITHER;
}

/* Whether the row above could be a header whose last names are empty. */
static bool has_rival(const struct sample *sample, size_t header)
{
    const struct sampled_row *row = &sample->rows[header];

    return header > 0 && !row[-1].is_note && row[-1].cells >= row->width &&
           row[-1].width * 2 > row->width && judge(sample, header) != IS_NAMES;
}

/* A row of names for groups of columns, as merged cells leave it, above a name for each. */
static bool names_groups(const struct sample *sample, size_t row)
{
    const struct sampled_row *below = &sample->rows[row + 1];

    return sample->rows[row].has_span && row + 1 < sample->count && !below->has_span &&
           below->width == sample->rows[row].cells && below->looks[0] == LOOK_WORDS &&
           !memchr(below->looks, LOOK_NUMBER, SAMPLE_COLUMNS) && judge(sample, row + 1) == IS_NAMES;
}

/* A title is narrower than the table, and either much narrower or set apart by an empty row. One
 * that is as wide must read like a note, and have evident names below it. */
static size_t find_header(const struct sample *sample)
{
    size_t usual = usual_width(sample);
    size_t header = 0;

    while (sample->rows[header].width < usual)
        header++;
    while (header > 0 && !sample->rows[header].after_gap &&
           sample->rows[header - 1].width * 2 > usual)
        header--;
    if (has_rival(sample, header) && judge(sample, header) == IS_DATA)
        return header - 1;

    if (names_groups(sample, header))
        return header + 1;

    size_t below_notes = header;

    while (below_notes + 1 < sample->count && sample->rows[below_notes].is_note)
        below_notes++;
    return below_notes > header && judge(sample, below_notes) == IS_NAMES ? below_notes : header;
}

/* Greater for a separator that splits more rows to fit under the header; then, into more cells. */
static size_t fitness(const struct sample *sample, size_t header)
{
    size_t columns = sample->rows[header].cells;
    size_t fitting = 0;

    for (size_t i = header; i < sample->count; i++)
        fitting += sample->rows[i].cells > 1 && sample->rows[i].width <= columns;

    /* A separator that is in few rows, and not in the first, is part of a single column's text. */
    if (columns < 2 || (header > 0 && fitting < 2 && sample->count > header + 1))
        return 0;
    return fitting * (CSV_MAX_CELLS + 1) + columns;
}

static struct csv_layout describe(const struct sample *sample, size_t header, bool has_header)
{
    const struct sampled_row *row = &sample->rows[header];
    struct csv_layout layout = {
        .delimiter = sample->delimiter,
        .offset = row->offset,
        .line = row->line,
        .sample_end = sample->count == SAMPLE_ROWS ? sample->end : SIZE_MAX,
    };

    if (!has_header)
        return layout;
    layout.header_is_data = judge(sample, header) == IS_DATA;
    if (has_rival(sample, header))
        layout.rival_line = row[-1].own_line;
    if (header + 1 < sample->count && judge(sample, header + 1) == IS_NAMES &&
        memchr(row[1].looks, LOOK_WORDS, SAMPLE_COLUMNS) &&
        !memchr(row[1].looks, LOOK_NUMBER, SAMPLE_COLUMNS))
        layout.subheader_line = row[1].own_line;
    return layout;
}

/* The length of Excel's first line, sep=; if there is one. */
static size_t read_separator_line(const char *head, char *delimiter)
{
    const char *line = head + (head[0] == '"');

    if (strncasecmp(line, "sep=", 4) != 0 || strcspn(line, "\r\n\"") != strlen("sep=;"))
        return 0;
    if (!*delimiter)
        *delimiter = line[4];
    return strcspn(head, "\r\n");
}

struct csv_layout csv_find_layout(const struct decoding *decoding, struct text head, bool follows)
{
    const bool has_header = decoding->header_row;
    char delimiter = decoding->delimiter;
    size_t offset = read_separator_line(head.data, &delimiter);

    if (follows)
        return (struct csv_layout){delimiter, offset, .line = 1};

    const char given[] = {delimiter, '\0'};
    const char *candidates = delimiter ? given : ",;\t|";
    struct csv_layout best = {candidates[0], offset, .line = 1, .sample_end = SIZE_MAX};
    size_t best_fitness = 0;

    for (const char *candidate = candidates; *candidate; candidate++) {
        struct sample sample = {.delimiter = *candidate};

        if (candidate == candidates || memchr(head.data, *candidate, head.length))
            take_sample(&sample, head, offset);
        if (sample.count == 0)
            continue;

        size_t header = has_header ? find_header(&sample) : 0;
        size_t score = fitness(&sample, header);

        if (score > best_fitness || candidate == candidates)
            best = describe(&sample, score > 0 ? header : 0, has_header);
        best_fitness = MAX(best_fitness, score);
    }
    return best;
}

bool csv_is_numbered(struct text text, char delimiter)
{
    struct sample sample = {.delimiter = delimiter};

    take_sample(&sample, text, 0);

    enum cell_look look = look_below(&sample, 0, 0);

    return look != LOOK_EMPTY && look != LOOK_WORDS;
}
