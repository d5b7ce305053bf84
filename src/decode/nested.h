/* The records of a list that lies inside another record. */
#pragma once

#include "decode/document.h"

/* Calls visit for each record that decoding's "records" finds in parent, in order. *has_list says
 * whether parent has the list at all, be it empty or null. */
MUST_USE bool nested_records(const struct record *parent, const struct decoding *decoding,
                             record_visitor *visit, void *context, bool *has_list,
                             struct error *err);
