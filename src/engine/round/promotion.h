/* Promotes a round whose walks have ended, or refuses and discards it. */
#pragma once

#include "engine/table_run.h"

/* Sets run->promoted and the promotion's counts. It fails after a promotion too, if that has left
 * items out or held deletions. If only a full round can tell whether this one is sound, it succeeds
 * without a promotion, and that round is owed. */
MUST_USE bool promote_round(struct table_run *run, struct error *err);
