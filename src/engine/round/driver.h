/* Keeps up to "concurrency" pages in flight over a round's open walks. */
#pragma once

#include "engine/walk/page_request.h"

struct driver *driver_new(struct table_run *run);

/* Drops the pages that are on their way. Whatever has been staged is kept. */
void driver_free(struct driver *driver);

/* For a page whose fetch net_wait has returned. The next step of its table's driver takes it. */
void driver_note_landing(struct page_request *page);

/* Takes the pages that have landed, and asks for more, without waiting for any. An item that fails
 * is put in the ledger, and leaves the others going.
 *
 * Returns whether there is more to do. If not, stop says why. Its status is PAWL_OK once each open
 * walk has been tried, or so many have failed in a row that the rest can wait. */
MUST_USE bool driver_step(struct driver *driver, struct error *stop);
