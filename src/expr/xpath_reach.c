#include "expr/xpath_reach.h"

#include <ctype.h>

#define CSS "css:"

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || (unsigned char)c >= 0x80 || (c && strchr("_-.", c));
}

static struct text name_at(const char *at)
{
    size_t length = 0;

    while (is_name_character(at[length]))
        length++;
    return (struct text){at, length};
}

/* The last character of the string literal that starts at at; at itself if none does. */
static const char *skip_literal(const char *at)
{
    const char *closer = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;

    return closer ? closer : at;
}

static bool is_inward(struct text xpath)
{
    static const char *const outward[] = {"..",        "parent::",  "ancestor", "preceding",
                                          "following", "namespace", "id(",      "lang("};
    char previous = '(';

    for (const char *at = xpath.data, *end = at + xpath.length; at < end; at++) {
        if (*at == '/' && !is_name_character(previous) && !strchr("])/*", previous))
            return false;
        for (size_t i = 0; i < COUNT_OF(outward); i++) {
            if (strncmp(at, outward[i], strlen(outward[i])) == 0 &&
                (*at == '.' || !is_name_character(previous)))
                return false;
        }
        at = skip_literal(at);
        previous = *at;
    }
    return true;
}

/* Siblings and positions are what take CSS outside an element. */
static bool css_is_inward(const char *css)
{
    const char *colon = strchr(css, ':');

    return !strpbrk(css, "+~") && (!colon || (colon[1] == ':' && !strchr(colon + 2, ':')));
}

bool xpath_stays_inside(const struct selector *selector)
{
    if (text_starts(text_of(selector->source), CSS))
        return css_is_inward(selector->source + strlen(CSS));
    return is_inward(text_of(selector->expression));
}

/* Takes a predicate such as [title] or [@type='a'], which is no position, off the start of at. */
static bool take_filter(const char **at)
{
    const char *start = *at + 1;
    const char *end = start;

    while (*end && *end != ']' && *end != '[')
        end = skip_literal(end) + 1;

    struct text test = {start, (size_t)(end - start)};
    struct text name = name_at(start + (*start == '@'));
    bool is_name = name.data + name.length == end && !strchr("0123456789.-", *name.data);

    *at = end + (*end == ']');
    return *end == ']' && is_inward(test) && !text_contains(test, TEXT("position")) &&
           !text_contains(test, TEXT("last")) &&
           (is_name || strcspn(start, "=<>") < test.length || text_starts(test, "not(") ||
            text_starts(test, "contains(") || text_starts(test, "starts-with("));
}

static bool find_in_xpath(const char *at, struct xpath_target *target)
{
    bool any_depth = false;
    bool filtered = false;

    for (at += *at == '/'; !filtered; at++) {
        any_depth |= *at == '/';
        at += *at == '/';
        if (at[name_at(at).length] == ':')
            at += name_at(at).length + 1;
        target->name = *at == '*' ? TEXT("*") : name_at(at);
        target->depth = any_depth ? 0 : target->depth + 1;
        if (target->name.length == 0 || *at == '.')
            return false;
        for (at += target->name.length; *at == '['; filtered = true) {
            if (!take_filter(&at))
                return false;
        }
        if (!*at || strcmp(at, "/text()") == 0 ||
            (strncmp(at, "/@", 2) == 0 && !at[2 + name_at(at + 2).length]))
            return !any_depth || !text_is(target->name, "*");
        if (*at != '/')
            return false;
    }
    return false;
}

static bool find_in_css(const char *css, struct xpath_target *target)
{
    struct text chain = text_trim((struct text){css, strcspn(css, ":")});
    const char *last = chain.data + chain.length;

    while (last > chain.data && !strchr(" >|", last[-1]))
        last--;
    target->name = (struct text){last, MIN(name_at(last).length, strcspn(last, "."))};
    return target->name.length > 0 && css_is_inward(css) && !strpbrk(css, ",[\\");
}

/* An element that repeats stands for an array, so a wildcard after a name adds nothing. */
static bool find_in_path(const struct selector *path, struct xpath_target *target)
{
    for (size_t i = 0; i < path->step_count; i++) {
        const struct step *step = &path->steps[i];

        if (step->kind == STEP_INDEX ||
            (step->kind == STEP_ALL && (i == 0 || step[-1].kind != STEP_NAME)))
            return false;
        if (step->kind == STEP_NAME) {
            const char *colon = strrchr(step->name.data, ':');

            target->name = colon ? text_of(colon + 1) : step->name;
        }
    }

    /* With a dot, it may be one name or two. */
    return path->step_count > 0 && !path->dotted;
}

bool xpath_find_target(const struct selector *selector, struct xpath_target *target)
{
    *target = (struct xpath_target){TEXT(""), 0};
    if (selector->kind == SELECTOR_PATH)
        return find_in_path(selector, target);
    if (text_starts(text_of(selector->source), CSS))
        return find_in_css(selector->source + strlen(CSS), target);
    return selector->kind == SELECTOR_XPATH && find_in_xpath(selector->expression, target);
}
