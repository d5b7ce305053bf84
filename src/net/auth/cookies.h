/* Makes a login's cookies known as secrets. */
#pragma once

#include "base/response.h"
#include "secret/secrets.h"

/* Cookies of further names share one label. */
#define COOKIES_MAX_LABELS 32

/* The labels given out so far. Start from all zero. */
struct cookie_labels {
    char names[COOKIES_MAX_LABELS][48];
};

/* Registers those that response sets, and that may be credentials. */
void cookies_register(struct cookie_labels *labels, const struct response *response,
                      struct secrets *secrets);
