/* Takes a page's records into the store's page, noting what paging and the watermark need. */
#pragma once

#include "engine/page_request.h"
#include "engine/watermark.h"

struct extracted {
    int64_t records, rejected;
    uint64_t keys;                   /* a hash of them, in any order */
    struct watermark greatest, last; /* of incremental.field */
    int64_t lacking_field;           /* records, other than deletions, without incremental.field */
};

/* Between store_begin_page and the page's end. extracted starts as all zero. */
MUST_USE bool extract_records(struct page_request *page, struct extracted *extracted,
                              struct error *err);
