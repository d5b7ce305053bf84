/* Bytes to text, by what is declared and never by a guess. */
#pragma once

#include "base/response.h"
#include "job/job.h"

/* Makes response->body valid UTF-8, and gives it without its BOM. The encoding is the first that
 * is named by: response->encoding, the job, a BOM, Content-Type, the document itself; else UTF-8.
 * A body that is UTF-8 already is not copied. Fails with PAWL_BAD_DATA, or PAWL_BAD_CONFIG if the
 * job's encoding is unknown. */
MUST_USE bool charset_decode(const struct decoding *decoding, struct response *response,
                             struct text *text, struct error *err);
