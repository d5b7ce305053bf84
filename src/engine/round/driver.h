/* Keeps up to "concurrency" pages in flight over a round's open walks. */
#pragma once

#include "engine/table_run.h"

/* Succeeds once it has tried each open walk, or so many have failed in a row that the rest can
 * wait. An item that fails is put in the ledger, and leaves the others going. A pause keeps
 * whatever has been staged. */
MUST_USE bool driver_run(struct table_run *run, struct error *err);
