/* Finds a CSV file's separator, and its header below any title. */
#pragma once

#include "job/job.h"

struct csv_layout {
    char delimiter;
    size_t offset, line; /* of the header, or the first row */
    size_t sample_end;   /* of the rows that decided all this; SIZE_MAX if more would count */

    bool header_is_data;   /* by the look of it */
    size_t rival_line;     /* of a row above, which might be the header instead; or 0 */
    size_t subheader_line; /* of the row below, if it looks like more of the header; or 0 */
};

/* head is a document or its start, with a NUL after it. If it follows a cut, its opening has the
 * layout, and nothing is guessed. */
struct csv_layout csv_find_layout(const struct decoding *decoding, struct text head, bool follows);

/* Whether the first column holds numbers or dates, from the second row of text on. */
bool csv_is_numbered(struct text text, char delimiter);
