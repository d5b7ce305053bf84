#include "decode/csv/cut.h"

#include "decode/csv/layout.h"
#include "decode/csv/rows.h"

/* Where rows are this long, the layout is settled by fewer of them than usual. */
enum { ENOUGH_FOR_LAYOUT = 4 * 1024 * 1024 };

static bool opens_cell(const char *first, const char *quote, char delimiter)
{
    while (quote > first && quote[-1] != delimiter && (quote[-1] == ' ' || quote[-1] == '\t'))
        quote--;
    return quote == first || quote[-1] == delimiter || quote[-1] == '\n' || quote[-1] == '\r';
}

/* The start of the last line that begins after from and by to; otherwise if none does. */
static const char *last_line_start(const char *from, const char *to, const char *otherwise)
{
    while (to > from && to[-1] != '\n' && (to[-1] != '\r' || to[0] == '\n'))
        to--;
    return to > from ? to : otherwise;
}

/* The last start of a row from first to limit. Only the quotes are looked at on the way. */
static const char *leap_to(const char *first, const char *limit, char delimiter)
{
    const char *found = first;

    for (const char *at = first; at < limit; at++) {
        const char *quote = *at == '"' ? at : memchr(at, '"', (size_t)(limit - at));

        found = last_line_start(at, quote ? quote : limit, found);
        if (!quote)
            break;
        at = quote;
        for (bool quoted = opens_cell(first, quote, delimiter); quoted; at += quoted) {
            at = memchr(at + 1, '"', (size_t)(limit - at));
            if (!at || at + 1 >= limit)
                return found;
            quoted = at[1] == '"';
        }
    }
    return found;
}

/* The same for a TSV, in which only a row's cells tell whether a quote is one. */
static const char *read_to(struct csv_rows *rows, const char *limit)
{
    const char *found = rows->rest.data;
    struct error ignored; /* the decoder reports it */

    while (csv_rows_next(rows, &ignored) && rows->row.width > 0 && rows->rest.data <= limit)
        found = rows->rest.data;
    return found;
}

bool csv_cut(const struct decoding *decoding, struct text text, bool follows, struct cut *cut)
{
    AUTO(csv_rows_done) struct csv_rows rows = {0};
    struct csv_layout layout = csv_find_layout(decoding, text, follows);
    const char *limit = text.data + text.length - MIN(text.length, 2 * (size_t)CSV_FOOT_BYTES);
    const char *header = text.data + layout.offset;
    struct error ignored; /* the decoder reports it */

    csv_rows_init(&rows, layout.delimiter);
    rows.rest = text_after(text, layout.offset);
    rows.usual_count = decoding->fields.count;
    if (!csv_rows_next(&rows, &ignored) || rows.row.width == 0)
        return false;
    if (decoding->header_row)
        rows.usual_count = rows.row.count;

    const char *second = rows.rest.data;
    const char *end = layout.delimiter == '\t' && memchr(second, '"', rows.rest.length)
                          ? read_to(&rows, limit)
                          : leap_to(second, limit, layout.delimiter);

    if (end == second || (size_t)(end - text.data) < MIN(layout.sample_end, ENOUGH_FOR_LAYOUT))
        return false;
    cut->end = (size_t)(end - text.data);
    buffer_printf(&cut->opening, "sep=%c\n", layout.delimiter);
    header += strspn(header, "\r\n");
    if (decoding->header_row)
        buffer_add(&cut->opening, (struct text){header, (size_t)(second - header)});
    return true;
}
