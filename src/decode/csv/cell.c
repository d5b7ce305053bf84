#include "decode/csv/cell.h"

#include <ctype.h>
#include <strings.h>

#define DIGITS "0123456789"

enum cell_look csv_cell_look(const struct value *cell)
{
    const char *text = cell->text.data + strspn(cell->text.data, "+-$.");

    if (cell->type == VALUE_NULL || !cell->text.data[strspn(cell->text.data, "-.?")] ||
        text_is_among(cell->text, " na nan null none nil "))
        return LOOK_EMPTY;
    if (!isdigit((unsigned char)*text))
        return LOOK_WORDS;
    if (cell->text.length == 4 && strspn(text, DIGITS) == 4 && strcmp(text, "1800") >= 0 &&
        strcmp(text, "2200") <= 0)
        return LOOK_YEAR;
    if (!text[strspn(text, DIGITS "., %")])
        return LOOK_NUMBER;
    return text[strspn(text, DIGITS "-/:.+ TZ")] ? LOOK_WORDS : LOOK_DATE;
}

bool csv_cell_is_note(const struct value *cell)
{
    return cell->type == VALUE_STRING &&
           (text_starts(cell->text, "#") || text_starts(cell->text, "* ") ||
            text_starts(cell->text, "©") || text_contains(cell->text, TEXT(": ")));
}

bool csv_cell_announces_totals(const struct value *cell)
{
    return strncasecmp(cell->text.data, "total ", strlen("total ")) == 0 ||
           text_is_among(cell->text, " total totals totale totaal grandtotal sum summe gesamt ") ||
           text_is(cell->text, "合计") || text_is(cell->text, "合計");
}
