/* What is done to a round's walks once the driver has finished with them. Each function sets *again
 * if it has opened walks that the driver must take first. */
#pragma once

#include "engine/table_run.h"

/* Gives another pass to those whose records moved or fell short of their total, and fails those
 * that stay far short. */
MUST_USE bool review_passes(struct table_run *run, bool *again, struct error *err);

/* Takes the walks that are still open out of the round, with all that they have staged. */
MUST_USE bool review_leave_out_failed(struct table_run *run, bool *again, struct error *err);
