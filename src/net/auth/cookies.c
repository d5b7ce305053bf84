#include "net/auth/cookies.h"

#include "secret/conceal.h"

#include <stdio.h>
#include <strings.h>

/* Secrets are also taken out of the data, so a cookie such as region=us-east-1 must not be one. */
static bool may_be_credential(const char *cookie, struct text name, struct text value)
{
    static const char *const signs[] = {"sess", "sid", "token", "auth", "key"};
    bool suspect = value.length >= 20 || strcasestr(cookie, "HttpOnly");

    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const char *sign = strcasestr(cookie, signs[i]);

        suspect = suspect || (sign && sign < name.data + name.length);
    }
    return suspect && value.length >= 8;
}

static const char *label_for(struct cookie_labels *labels, struct text name)
{
    char label[sizeof(labels->names[0])];

    snprintf(label, sizeof(label), "cookie.%.*s", TEXT_ARGS(name));
    for (char *at = strchr(label, '.') + 1; *at; at++) {
        if (!(*at >= '0' && *at <= '9') && !((*at | 0x20) >= 'a' && (*at | 0x20) <= 'z'))
            *at = '_';
    }
    for (size_t i = 0; i < COOKIES_MAX_LABELS; i++) {
        if (!labels->names[i][0])
            memcpy(labels->names[i], label, sizeof(label));
        if (strcmp(labels->names[i], label) == 0)
            return labels->names[i];
    }
    return "cookie";
}

void cookies_register(struct cookie_labels *labels, const struct response *response,
                      struct secrets *secrets)
{
    for (const struct header *header = response->headers; header; header = header->next) {
        if (strcasecmp(header->name, "Set-Cookie") != 0)
            continue;

        struct text name = {header->value, strcspn(header->value, "=;")};
        const char *start = name.data + name.length;

        start += strspn(start, "= \"");

        struct text value = text_trim((struct text){start, strcspn(start, ";\"")});

        if (may_be_credential(header->value, name, value))
            conceal_register(secrets, label_for(labels, name), value);
    }
}
