/* Takes one table as far as this run can: to a promoted round, a pause or a failure. */
#pragma once

#include "engine/table_run.h"

/* Leaves run->stored open, if it got that far. It fails, though the round is promoted, if that had
 * to leave items out or to hold deletions. */
MUST_USE bool collect_table(struct table_run *run, struct error *err);
