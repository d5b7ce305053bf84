/* Telling that a request's credentials have changed, without saving them. */
#pragma once

#include "job/job.h"

/* A digest of the credentials that such a request carries: the secrets that are named, the
 * filled-in auth settings, a URL's user and password, the client certificate, and the values that
 * are guessed to be secret, such as an X-Api-Key header. A token or cookie that a server hands out
 * is no part of it, so it is the same from run to run. It has 24 bits: too few to work a secret
 * out from. What cannot be read counts as empty; the request itself reports that. */
uint32_t credentials_digest(const struct transport *transport, const struct request_spec *request,
                            struct names secret_names, struct secrets *secrets);
