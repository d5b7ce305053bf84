/* What a promotion changes in the ledger: each item's bookmark moves, or its work stays owed. */
#pragma once

#include "engine/table_run.h"

/* Inside the promotion, after its deletions. With access_is_lost, no missing item comes nearer to
 * being gone. */
MUST_USE bool bookkeeping_update(struct table_run *run, bool access_is_lost, struct error *err);
