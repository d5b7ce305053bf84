/* Where the next round starts: a watermark, a resume_from value, or HTTP validators. A bookmark is
 * JSON, and NULL for none. */
#pragma once

#include "engine/walk/page_request.h"

/* Moves state's next_bookmark past the page, whose paging is in state already. Warns, and sets its
 * doubt, if the walk ends without having joined on to the watermark. */
MUST_USE bool bookmark_move(struct page_request *page, const struct extracted *extracted,
                            struct walk_state *state, struct error *err);

/* The bookmark's validators. NULL if the table is not conditional, or its credentials have changed,
 * so that the same URL may now give other records. Borrows bookmark. */
const struct value *bookmark_validators(struct table_run *run, const char *bookmark,
                                        struct arena *arena);

/* The same for a walk's first request. Also NULL if its item's values have changed. */
const struct value *bookmark_validators_to_send(struct table_run *run,
                                                const struct walk_state *state,
                                                struct arena *arena);

/* These make *bookmark the one of it and other that is further behind, or further on. Of two
 * cursors that differ, the earlier is none, and the later is *bookmark. */
MUST_USE bool bookmark_choose_earlier(const struct table *table, const char *other,
                                      const char **bookmark, struct error *err);
MUST_USE bool bookmark_choose_later(const struct table *table, const char *other,
                                    const char **bookmark, struct error *err);
