/* Numbers a table's fields, so that pages need not repeat their names. The engine's thread adds to
 * the list; the writer reads only entries that a queued page has used, which never change. */
#pragma once

#include "base/read/reading.h"
#include "job/column_names.h"
#include "job/job.h"

/* A record's fields past COLUMNS_MAX, and those with too long a name, are kept only in _raw. That
 * and _hash do not count. */
#define FIELDS_CAPACITY (COLUMNS_MAX + 2)

struct field {
    struct text name;
    uint64_t hash;
    bool shadowed; /* a record's field whose name the job or pawl uses for something else */
    bool reserved; /* filled by the job or pawl, and not from the record's field of that name */
    bool selected; /* reserved, but for that very field */
    enum column_type type;
    bool untyped; /* its format has only text, and the job does not say what that stands for */

    /* For an untyped field. Only the engine's thread uses these. */
    enum reading reading;
    bool released;  /* format 1 stored it, so its keys and hashes have to stay as they were */
    bool weighed;   /* evidence is gathered */
    unsigned hints; /* evidence from earlier pages, even ones that were not saved */
};

/* The key's fields come first, then the job's other columns, then _raw, then the rest. */
struct fields {
    struct field list[FIELDS_CAPACITY];
    size_t count, limit;
    size_t key_count;    /* at least 1 */
    size_t first_column; /* where the job's columns start: 1 if _hash is the key, else 0 */
    size_t raw;
    bool any_case;        /* names come from a header row, which people retype */
    bool untyped;         /* the records' own fields are */
    bool are_cells;       /* of a spreadsheet, as reading_weigh means it */
    uint16_t slots[2048]; /* a hash table of numbers plus one */
    struct arena arena;
};

void fields_init(struct fields *fields, const struct table *table);
void fields_done(struct fields *fields);

bool fields_match(const struct fields *fields, size_t number, struct text name, bool shadowed);

/* The field's number, adding it if it is new; negative if there is no room for it. */
int fields_number(struct fields *fields, struct text name, bool shadowed);
