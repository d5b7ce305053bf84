/* In replace mode, takes a promotion through its claims, as the evidence allows. */
#pragma once

#include "engine/table_run.h"
#include "store/promote/promote.h"

/* Deletes no more than limit lets it, and owes a second look for what it puts off. Sets *over_half
 * if that is because so many rows would go. */
MUST_USE bool deletions_decide(struct table_run *run, struct promotion *promotion,
                               enum release limit, bool *over_half, struct error *err);
