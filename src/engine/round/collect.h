/* Takes one table as far as this run can: to a promoted round, a pause or a failure. */
#pragma once

#include "engine/table_run.h"

/* Opens the round, and gives run a driver. Leaves run->stored open, if it got that far. */
MUST_USE bool collect_begin(struct table_run *run, struct error *err);

/* For when that driver has stopped and been freed; stop is what its last step gave. If there is
 * more to walk, run gets a new driver. It fails, though the round is promoted, if that had to leave
 * items out or to hold deletions. */
MUST_USE bool collect_conclude(struct table_run *run, const struct error *stop, struct error *err);
