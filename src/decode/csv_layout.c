#include "decode/csv_layout.h"

#include "decode/csv_rows.h"

#include <stdlib.h>
#include <strings.h>

enum { SAMPLE_ROWS = 64 };

/* The first rows of a file, as one separator splits them. */
struct sample {
    struct sampled_row {
        struct csv_layout start;
        size_t cells, width;
        bool after_gap;
    } rows[SAMPLE_ROWS];
    size_t count;
};

static void take_sample(struct sample *sample, struct csv_layout start)
{
    AUTO(csv_rows_done) struct csv_rows rows = {0};
    struct error ignored; /* a wrong separator breaks quoting, and reading reports the rest */

    csv_rows_init(&rows, start.table, start.line, start.delimiter);
    for (sample->count = 0; sample->count < SAMPLE_ROWS; sample->count++) {
        if (!csv_rows_next(&rows, &ignored) || !rows.row.cells)
            return;
        sample->rows[sample->count] =
            (struct sampled_row){start, rows.row.count, rows.row.width, rows.row.after_gap};
        start = (struct csv_layout){start.delimiter, rows.row.rest, rows.next_line};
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

/* A title is narrower than the table, and either much narrower or set apart by an empty row. */
static size_t find_header(const struct sample *sample)
{
    size_t usual = usual_width(sample);
    size_t header = 0;

    while (sample->rows[header].width < usual)
        header++;
    while (header > 0 && !sample->rows[header].after_gap &&
           sample->rows[header - 1].width * 2 > usual)
        header--;
    return header;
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

/* Excel's first line, sep=; */
static void take_separator_line(struct csv_layout *layout)
{
    const char *line = layout->table.data + (layout->table.data[0] == '"');
    size_t length = strcspn(layout->table.data, "\r\n");

    if (strncasecmp(line, "sep=", 4) != 0 || strcspn(line, "\r\n\"") != strlen("sep=;"))
        return;
    if (!layout->delimiter)
        layout->delimiter = line[4];
    layout->table = text_after(layout->table, length);
}

struct csv_layout csv_find_layout(struct text text, char delimiter, bool has_header)
{
    struct csv_layout start = {delimiter, text, 1};

    take_separator_line(&start);

    const char given[] = {start.delimiter, '\0'};
    const char *candidates = start.delimiter ? given : ",;\t|";
    struct csv_layout best = {candidates[0], start.table, start.line};
    size_t best_fitness = 0;

    for (; *candidates; candidates++) {
        struct sample sample;

        if (!memchr(start.table.data, *candidates, start.table.length))
            continue;
        start.delimiter = *candidates;
        take_sample(&sample, start);
        if (sample.count == 0)
            continue;

        size_t header = has_header ? find_header(&sample) : 0;

        if (fitness(&sample, header) > best_fitness) {
            best_fitness = fitness(&sample, header);
            best = sample.rows[header].start;
        }
    }
    return best;
}
