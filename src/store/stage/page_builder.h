/* Turns records into rows, on the engine's thread. Private to the store. */
#pragma once

#include "store/destination.h"
#include "store/stage/page.h"
#include "store/stage/writer.h"

struct page_builder {
    struct page *page; /* the slice being filled */
    const struct walk_state *walk;
    bool repeats_show_moves, sliced;

    const struct secrets *secrets; /* NULL if there are none */
    bool scrubbed;
    bool inexact;                    /* the row's cells do not hold all of the record */
    size_t cell_of[FIELDS_CAPACITY]; /* where each field's latest cell is, or was */
    uint16_t field_after[FIELDS_CAPACITY], last_field; /* as they last came in a record */
    struct buffer json, scrubbed_text;
    struct arena arena;      /* for one record */
    uint64_t key_changes[2]; /* to add to the halves of a key that is made from the content */

    struct column_sample *sample; /* NULL until a record is compared with its row */
};

struct page_builder *page_builder_new(void);
void page_builder_free(struct page_builder *builder);

/* Adds the record's row to the page. Valid until the next. */
const struct row *page_builder_add(struct page_builder *builder, struct destination *destination,
                                   const struct page_record *record);
