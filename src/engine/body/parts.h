/* Commits a large body in parts, as it arrives.
 *
 *   net --> reading.c (is it the same body?) --> splitter --> a part --> stage_part
 *                          |                        ^
 *                          +--> spool --> archive --+
 *
 * Each part is committed with the walk's body_state, from which a later attempt or run goes on. The
 * last part is left as the page's document, so it is judged and staged as a small body is. */
#pragma once

#include "engine/walk/page_request.h"

/* Whether the table's bodies can be cut, and the last part tells paging and rules all they need. */
bool parts_are_possible(const struct table *table);

/* Makes a new page go on from that body_state. */
void parts_resume(struct page_request *page, const char *saved);

void parts_free(struct large_body *large);

/* For the judge: opens the page's document on a complete response. A small archive of one file is
 * unpacked. Gives the cause if the body was cut short, and else NULL. */
const char *parts_open_document(struct page_request *page, struct response *response);

/* Whether the document does not yet stand for the body, so that parts_take has work to do. */
bool parts_are_pending(struct page_request *page);

/* Commits the parts that are at hand, or a fair share of them. Afterwards either the page has_more,
 * or the body has changed, or the page's document is the last part. */
MUST_USE bool parts_take(struct page_request *page, struct error *err);

/* Whether the reply is not the body of which parts are saved. */
bool parts_have_changed(const struct page_request *page);

/* After the last part: removes what was kept on disk, once that part is committed. */
MUST_USE bool parts_conclude(struct page_request *page, struct error *err);
