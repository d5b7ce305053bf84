#include "expr/selector.h"

#include "base/header.h"
#include "base/memory.h"
#include "base/number.h"
#include "expr/css.h"

#include <ctype.h>
#include <libxml/parser.h>
#include <libxml/xpath.h>
#include <strings.h>

DEFINE_AUTO(xmlXPathContext, xmlXPathFreeContext)
DEFINE_AUTO(xmlXPathCompExpr, xmlXPathFreeCompExpr)

static bool take(const char **at, const char *prefix)
{
    bool found = strncasecmp(*at, prefix, strlen(prefix)) == 0;

    *at += found ? strlen(prefix) : 0;
    return found;
}

static bool read_quoted(struct arena *arena, const char **at, struct step *step)
{
    AUTO(buffer_done) struct buffer name = {0};
    char quote = *(*at)++;

    for (; **at && **at != quote; (*at)++) {
        *at += **at == '\\' && (*at)[1];
        buffer_add_char(&name, **at);
    }
    *step = (struct step){STEP_NAME, arena_copy(arena, buffer_text(&name)), 0};
    return **at && *(*at)++ == quote;
}

static bool read_bracketed(struct arena *arena, const char **at, struct step *step)
{
    *at += strspn(*at, " ");
    if (**at == '\'' || **at == '"') {
        if (!read_quoted(arena, at, step))
            return false;
    } else if (take(at, "*")) {
        step->kind = STEP_ALL;
    } else {
        struct text digits = {*at, strspn(*at, "-0123456789")};

        step->kind = STEP_INDEX;
        if (!number_integer(digits, &step->index))
            return false;
        *at += digits.length;
    }
    *at += strspn(*at, " ");
    return take(at, "]");
}

static bool read_step(struct arena *arena, const char **at, struct step *step)
{
    step->name = TEXT("");
    if (take(at, "[") || take(at, ".["))
        return read_bracketed(arena, at, step);
    if (!take(at, "."))
        return false;

    struct text name = {*at, strcspn(*at, ".[]")};

    *at += name.length;
    step->kind = text_is(name, "*") ? STEP_ALL : STEP_NAME;
    step->name = arena_copy(arena, name);
    return name.length > 0;
}

/* Reads the steps that follow the $. */
static bool read_path(struct arena *arena, const char *at, struct selector *path, struct error *err)
{
    struct step *steps = ARENA_NEW(arena, struct step, strlen(at) / 2 + 1);

    for (path->steps = steps; *at; path->step_count++) {
        const char *start = at;

        if (!read_step(arena, &at, &steps[path->step_count]))
            return error_set(err, PAWL_BAD_CONFIG,
                             "cannot read the path \"%s\" at \"%s\"; a step is .name, ['name'], "
                             "[0], [-1], [*] or .* (there are no filters, slices or ..)",
                             path->source, start);
        path->plural |= steps[path->step_count].kind == STEP_ALL;
    }
    return true;
}

/* A name with dots falls back to a path. Otherwise a job with meta.next, where $.meta.next is
 * meant, would get one page and no error. */
static void read_bare_name(struct arena *arena, struct selector *selector)
{
    struct step *step = ARENA_NEW(arena, struct step, 1);
    struct selector *dotted = ARENA_NEW(arena, struct selector, 1);
    struct error ignored;

    step->name = text_of(selector->source);
    selector->steps = step;
    selector->step_count = 1;
    dotted->source = selector->source;
    if (read_path(arena, arena_printf(arena, ".%s", selector->source), dotted, &ignored) &&
        dotted->step_count > 1)
        selector->dotted = dotted;
}

static void ignore_xml_error(void *context, void *problem)
{
    (void)context;
    (void)problem;
}

static bool is_xpath(const char *expression)
{
    xmlInitParser();

    AUTO(xmlXPathFreeContext_at) xmlXPathContext *context = memory_check(xmlXPathNewContext(NULL));

    /* The type of the second parameter differs between versions of libxml2. */
    context->error = (xmlStructuredErrorFunc)ignore_xml_error;

    AUTO(xmlXPathFreeCompExpr_at)
    xmlXPathCompExpr *compiled = xmlXPathCtxtCompile(context, BAD_CAST expression);

    return compiled != NULL;
}

static bool read_css(struct arena *arena, const char *css, struct selector *selector,
                     struct error *err)
{
    AUTO(buffer_done) struct buffer xpath = {0};

    if (!css_to_xpath(css, &xpath, err))
        return false;
    selector->kind = SELECTOR_XPATH;
    selector->expression = arena_copy(arena, buffer_text(&xpath)).data;
    return is_xpath(selector->expression) ||
           error_set(err, PAWL_BAD_CONFIG, "\"%s\" holds a character that no page can", css);
}

static bool read_selector(struct arena *arena, struct selector *selector, struct error *err)
{
    const char *at = selector->source;

    if (take(&at, "css:"))
        return read_css(arena, at, selector, err);
    if (take(&at, "xpath:")) {
        selector->kind = SELECTOR_XPATH;
        selector->expression = at;
        return is_xpath(at) || error_set(err, PAWL_BAD_CONFIG, "\"%s\" is not valid XPath 1.0", at);
    }
    if (take(&at, "header:")) {
        selector->kind = SELECTOR_HEADER;
        selector->expression = arena_copy(arena, text_trim(text_of(at))).data;
        return header_name_is_valid(text_of(selector->expression)) ||
               error_set(err, PAWL_BAD_CONFIG, "\"%s\" is not a header's name", at);
    }
    if (at[0] == '$' && strchr(".[", at[1]))
        return read_path(arena, at + 1, selector, err);
    if (!at[0])
        return error_set(err, PAWL_BAD_CONFIG, "a selector cannot be empty; \"$\" is the whole");
    read_bare_name(arena, selector);
    return true;
}

const struct selector *selector_compile(struct arena *arena, const char *source, struct error *err)
{
    struct selector *selector = ARENA_NEW(arena, struct selector, 1);

    selector->source = arena_copy(arena, text_of(source)).data;
    return read_selector(arena, selector, err) ? selector : NULL;
}

const char *selector_extend(struct arena *arena, const char *path, struct text name)
{
    AUTO(buffer_done) struct buffer quoted = {0};
    bool plain = name.length > 0;

    for (size_t i = 0; i < name.length; i++) {
        unsigned char c = (unsigned char)name.data[i];

        plain &= isalnum(c) || c == '_' || c == '-' || c > 127;
        if (c == '\'' || c == '\\')
            buffer_add_char(&quoted, '\\');
        buffer_add_char(&quoted, (char)c);
    }
    return arena_printf(arena, plain ? "%s.%s" : "%s['%s']", path, buffer_string(&quoted));
}
