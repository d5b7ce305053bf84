#include "decode/xpath.h"

#include <inttypes.h>
#include <libxml/tree.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define NAME_CHARACTERS LETTERS "0123456789-."

/* dc:title becomes title; strings and axes stay as they are. */
static void add_without_prefixes(struct buffer *xpath, const char *at)
{
    while (*at) {
        const char *closer = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
        size_t name = strchr(LETTERS, *at) ? strspn(at, NAME_CHARACTERS) : 0;
        size_t length = closer ? (size_t)(closer - at) + 1 : MAX(name, 1);

        if (name > 0 && at[name] == ':' && at[name + 1] != ':')
            length++;
        else
            buffer_add(xpath, (struct text){at, length});
        at += length;
    }
}

static void add_name_test(struct buffer *xpath, struct text name)
{
    const char *colon = strrchr(name.data, ':');
    const char *local = colon ? colon + 1 : name.data;

    if (*local && strchr(LETTERS, *local) && !local[strspn(local, NAME_CHARACTERS)])
        buffer_add_string(xpath, local);
    else
        buffer_printf(xpath, "*[name()='%s']", xmlValidateName(BAD_CAST local, 0) ? "" : local);
}

/* axis leads to the first name. An element that repeats stands for an array, so [*] after its name
 * adds nothing. */
static void add_steps(struct buffer *xpath, const struct selector *path, const char *axis,
                      bool to_attribute)
{
    for (size_t i = 0; i < path->step_count; i++, axis = "/") {
        const struct step *step = &path->steps[i];

        if (step->kind == STEP_NAME) {
            buffer_add_string(xpath, axis);
            buffer_add_string(xpath, to_attribute && i + 1 == path->step_count ? "@" : "");
            add_name_test(xpath, step->name);
        } else if (i == 0 || step[-1].kind != STEP_NAME) {
            buffer_add_string(xpath, "/*");
        }
        if (step->kind == STEP_INDEX && step->index < 0)
            buffer_printf(xpath, "[last() + %" PRId64 "]", step->index + 1);
        else if (step->kind == STEP_INDEX)
            buffer_printf(xpath, "[%" PRIu64 "]", (uint64_t)step->index + 1);
    }
}

static void add_path(struct buffer *xpath, const struct selector *path, const char *start,
                     const char *axis)
{
    buffer_add_string(xpath, start);
    add_steps(xpath, path, axis, false);
    if (path->step_count > 0 && path->steps[path->step_count - 1].kind == STEP_NAME) {
        buffer_printf(xpath, "|%s", start);
        add_steps(xpath, path, "/", true);
    }
}

void xpath_from_selector(const struct selector *selector, bool in_document, struct buffer *xpath)
{
    if (selector->kind == SELECTOR_XPATH) {
        add_without_prefixes(xpath, selector->expression);
    } else if (!in_document) {
        add_path(xpath, selector, ".", "/");
    } else if (selector->source[0] != '$') {
        add_path(xpath, selector, "/*", "/descendant-or-self::");
    } else {
        add_path(xpath, selector, "/*", "/");
        if (selector->step_count > 0 && selector->steps[0].kind == STEP_NAME) {
            buffer_add_char(xpath, '|');
            add_path(xpath, selector, "/self::node()", "/");
        }
    }
    if (selector->dotted) {
        buffer_add_char(xpath, '|');
        xpath_from_selector(selector->dotted, in_document, xpath);
    }
}
