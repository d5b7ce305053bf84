#include "secret/names.h"

#include <ctype.h>

/* Each word counts anywhere in a cookie's name. Elsewhere it must be: */
enum reach {
    COOKIES_ONLY,
    WHOLE,  /* a parameter's whole name, or the end of a header's */
    ENDING, /* the end of either */
};

static const struct {
    const char *word;
    enum reach reach;
} words[] = {
    {"sess", COOKIES_ONLY},   {"sid", COOKIES_ONLY},    {"appid", WHOLE},
    {"auth", WHOLE},          {"authorization", WHOLE}, {"clientkey", WHOLE},
    {"cookie", WHOLE},        {"jwt", WHOLE},           {"key", WHOLE},
    {"licensekey", WHOLE},    {"pass", WHOLE},          {"pwd", WHOLE},
    {"sig", WHOLE},           {"token", WHOLE},         {"userkey", WHOLE},
    {"usertoken", WHOLE},     {"wskey", WHOLE},         {"accesskey", ENDING},
    {"accesstoken", ENDING},  {"apikey", ENDING},       {"apitoken", ENDING},
    {"appkey", ENDING},       {"apptoken", ENDING},     {"authkey", ENDING},
    {"authtoken", ENDING},    {"consumerkey", ENDING},  {"credential", ENDING},
    {"passphrase", ENDING},   {"passwd", ENDING},       {"password", ENDING},
    {"privatekey", ENDING},   {"privatetoken", ENDING}, {"refreshtoken", ENDING},
    {"secret", ENDING},       {"secretkey", ENDING},    {"securitytoken", ENDING},
    {"sessiontoken", ENDING}, {"signature", ENDING},    {"subscriptionkey", ENDING},
};

bool name_ends_in(struct text name, const char *word)
{
    size_t left = strlen(word);

    for (size_t i = name.length; i > 0 && left > 0; i--) {
        unsigned char c = (unsigned char)name.data[i - 1];

        if (isalnum(c) && tolower(c) != word[--left])
            return false;
    }
    return left == 0;
}

static bool name_holds(struct text name, const char *word)
{
    while (name.length > 0 && !name_ends_in(name, word))
        name.length--;
    return name.length > 0;
}

static size_t count_letters_and_digits(struct text name)
{
    size_t count = 0;

    for (size_t i = 0; i < name.length; i++)
        count += isalnum((unsigned char)name.data[i]) != 0;
    return count;
}

static bool matches(struct text name, enum name_kind kind, const char *word, enum reach reach)
{
    if (kind == NAME_OF_COOKIE)
        return name_holds(name, word);
    if (reach == COOKIES_ONLY || !name_ends_in(name, word))
        return false;
    return reach == ENDING || kind == NAME_OF_HEADER ||
           count_letters_and_digits(name) == strlen(word);
}

bool name_suggests_credential(struct text name, enum name_kind kind)
{
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (matches(name, kind, words[i].word, words[i].reach))
            return true;
    }
    return false;
}

bool name_can_be_looked_up(const char *name)
{
    static const char allowed[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                                  "0123456789_-.";

    return name[0] && name[0] != '.' && !name[strspn(name, allowed)];
}
