/* The walks of for_each.windows. They share the table's watermark. */
#pragma once

#include "engine/round/batch.h"

/* Queues one for each span of time, and for each owed one that the watermark has passed. now is the
 * round's start. */
MUST_USE bool windows_list(struct batcher *batcher, int64_t now, struct error *err);
