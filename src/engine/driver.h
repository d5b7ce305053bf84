/* Keeps up to "concurrency" pages in flight over a round's open walks. */
#pragma once

#include "engine/context.h"

/* Succeeds once no walk is open. One item's failure leaves the others going, and is reported at
 * the end. A pause keeps whatever has been staged. */
MUST_USE bool driver_run(struct context *context, struct error *err);
