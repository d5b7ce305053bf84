/* Takes one table as far as this run can: to a promoted round, a pause or a failure. */
#pragma once

#include "engine/context.h"

/* For context->table. Leaves the store's table open. */
MUST_USE bool collect_table(struct context *context, struct error *err);
