/* Takes a page's records into the store's page, noting what paging and the watermark need. */
#pragma once

#include "engine/walk/watermark.h"
#include "store/state/queue.h"

struct page_request;

/* Saved with each part of a large body, so a new member belongs in body/body_state.c too. */
struct extracted {
    int64_t records, rejected;
    int64_t errors; /* that came as records, and left their rows as they were */
    uint64_t keys;  /* a hash of them, in any order */

    /* Of incremental.field. */
    struct watermark greatest, last;
    uint64_t greatest_key; /* a hash; 0 if that record is a deletion */
    bool has_awaited_key;
    int64_t rises, falls;  /* from one record to the next */
    int64_t lacking_field; /* records, other than deletions, without it */
};

/* Between page_begin and the page's end. extracted starts as the page's. */
MUST_USE bool extract_records(struct page_request *page, const struct walk_state *walk,
                              struct extracted *extracted, struct error *err);
