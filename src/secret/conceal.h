/* Keeping credentials out of messages, and making the ones that must be kept out known. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "secret/secrets.h"

/* Stricter than secrets_found: short secrets count too. */
bool conceal_needed(const struct secrets *secrets, struct text text);

/* secrets_add, unless value is empty or known already. */
void conceal_register(struct secrets *secrets, const char *label, struct text value);

/* An Authorization header's value for Basic, with its secret parts registered under label. */
const char *conceal_basic(struct secrets *secrets, const char *label, struct text username,
                          struct text password, struct arena *arena);

/* The same for the user and password in a URL; NULL if it has none. */
const char *conceal_userinfo(struct secrets *secrets, const char *label, const char *url,
                             struct arena *arena);

/* Adds "GET https://…", without secrets, a user or great length. */
void conceal_label(const struct secrets *secrets, const char *method, const char *url,
                   struct buffer *out);

/* Adds ": " and the start of body as a short printable line, if there is anything to show. */
void conceal_excerpt(const struct secrets *secrets, struct text body, struct buffer *out);
