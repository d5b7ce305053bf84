/* The one list of names under which credentials usually travel. A match is only a guess. */
#pragma once

#include "base/text.h"

/* Where a name stands decides how much of it must match: sort_key and page_token are everyday
 * parameters, while a header that ends in "Key" or "Token" is nearly always a credential. */
enum name_kind {
    NAME_OF_PARAMETER, /* in a query, a form or a JSON body */
    NAME_OF_HEADER,    /* or of an environment variable */
    NAME_OF_COOKIE,
};

/* Whatever the name's letter case and punctuation. */
bool name_suggests_credential(struct text name, enum name_kind kind);

/* Whether name's letters and digits end in word, which is in lower case. */
bool name_ends_in(struct text name, const char *word);

/* Whether a job may ask for a secret or an environment variable of this name, which can be a
 * file's: letters, digits, "_", "-" and ".", with no dot first. */
bool name_can_be_looked_up(const char *name);
