/* The names under which servers say that more pages follow. Letter case and punctuation do not
 * count, so has_more and HasMore are one name. */
#pragma once

#include "decode/paging_hints.h"

/* What a member of object would mean by that name; object may be NULL. False if it is no hint. */
MUST_USE bool hint_name_kind(struct text name, const struct value *object,
                             enum paging_hint_kind *kind);

/* Whether it is a phrase such as ShouldDisplayLoadMore or nextPageAvailable, which would make a
 * true value mean more pages. list is the name of the list of records, as in hasMoreOrders. */
bool hint_name_promises_more(struct text name, struct text list);

/* A header's name without what only marks it as an extension: X-WP-Total gives Total. */
struct text hint_name_of_header(struct text name);

/* Whether an object of that name holds facts about the reply itself, such as "meta". */
bool hint_name_describes_reply(struct text name);

/* Whether object is a thing in its own right, such as an invoice, whose "total" or "count" need
 * not be the length of its list. */
bool hint_names_show_entity(const struct value *object);
