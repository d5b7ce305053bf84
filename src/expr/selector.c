#include "expr/selector.h"

#include "base/header.h"
#include "base/memory.h"
#include "expr/css.h"
#include "expr/path/path.h"

#include <ctype.h>
#include <libxml/parser.h>
#include <libxml/xpath.h>
#include <strings.h>

enum { MAX_PREFIXES = 32 };

DEFINE_AUTO(xmlXPathContext, xmlXPathFreeContext)
DEFINE_AUTO(xmlXPathCompExpr, xmlXPathFreeCompExpr)

bool selector_take(const char **at, const char *prefix)
{
    bool found = strncasecmp(*at, prefix, strlen(prefix)) == 0;

    *at += found ? strlen(prefix) : 0;
    return found;
}

/* A name with dots falls back to a path. Otherwise a job with meta.next, where $.meta.next is
 * meant, would get one page and no error. */
static void read_bare_name(struct arena *arena, struct selector *selector)
{
    struct step *step = ARENA_NEW(arena, struct step, 1);
    struct selector *dotted = ARENA_NEW(arena, struct selector, 1);

    step->name = text_of(selector->source);
    selector->steps = step;
    selector->step_count = 1;
    dotted->source = selector->source;
    if (path_read_loosely(arena, arena_printf(arena, ".%s", selector->source), dotted) &&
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

static bool read_sql(struct arena *arena, const char *source, struct selector *selector,
                     struct error *err)
{
    selector->kind = SELECTOR_SQL;
    selector->sql = sql_compile(arena, text_of(source), err);
    if (!selector->sql)
        return false;

    struct names names = sql_parameters(selector->sql);
    struct selector *fields = ARENA_NEW(arena, struct selector, names.count);

    selector->fields = fields;
    selector->field_count = names.count;
    for (size_t i = 0; i < names.count; i++) {
        fields[i].source = names.names[i];
        read_bare_name(arena, &fields[i]);
    }
    return sql_secrets(selector->sql).count == 0 ||
           error_set(err, PAWL_BAD_CONFIG,
                     "secret() cannot stand in a selector, since what that gives is saved");
}

static bool read_selector(struct arena *arena, struct selector *selector, int depth,
                          struct error *err);

static bool read_inner(struct arena *arena, const char *source, struct selector *selector,
                       int depth, struct error *err)
{
    struct selector *inner = ARENA_NEW(arena, struct selector, 1);

    if (depth >= MAX_PREFIXES)
        return error_set(err, PAWL_BAD_CONFIG, "a selector is limited to %d prefixes",
                         MAX_PREFIXES);
    inner->source = source + strspn(source, " ");
    if (!read_selector(arena, inner, depth + 1, err))
        return false;
    selector->inner = inner;
    selector->plural = inner->plural;
    return selector->kind == SELECTOR_PARENT || !selector_needs_record(inner) ||
           error_set(err, PAWL_BAD_CONFIG,
                     "response: leaves the record, so \"%s\" cannot follow it", inner->source);
}

static bool read_word(struct selector *selector)
{
    static const struct {
        const char *word;
        enum selector_kind kind;
    } words[] = {
        {"response:url", SELECTOR_URL},
        {"response:text", SELECTOR_TEXT},
        {"record:name", SELECTOR_NAME},
        {"record:position", SELECTOR_POSITION},
    };

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(selector->source, words[i].word) == 0) {
            selector->kind = words[i].kind;
            return true;
        }
    }
    return false;
}

/* Other names that start with $, such as $id, are fields. */
static bool looks_like_path(const char *source)
{
    const char *after = source + 1 + strspn(source + 1, " \t\r\n");

    return !source[1] || *after == '.' || *after == '[';
}

static bool read_selector(struct arena *arena, struct selector *selector, int depth,
                          struct error *err)
{
    const char *at = selector->source;

    if (read_word(selector))
        return true;
    if (selector_take(&at, "record:"))
        return error_set(err, PAWL_BAD_CONFIG,
                         "there are record:name and record:position; a field of this name is "
                         "$['%s']",
                         selector->source);
    if (selector_take(&at, "sql:"))
        return read_sql(arena, at, selector, err);
    if (selector_take(&at, "parent:")) {
        selector->kind = SELECTOR_PARENT;
        return read_inner(arena, at, selector, depth, err);
    }
    if (selector_take(&at, "response:")) {
        selector->kind = SELECTOR_RESPONSE;
        return read_inner(arena, at, selector, depth, err);
    }
    if (selector_take(&at, "css:"))
        return read_css(arena, at, selector, err);
    if (selector_take(&at, "xpath:")) {
        selector->kind = SELECTOR_XPATH;
        selector->expression = at;
        return is_xpath(at) || error_set(err, PAWL_BAD_CONFIG, "\"%s\" is not valid XPath 1.0", at);
    }
    if (selector_take(&at, "header:")) {
        selector->kind = SELECTOR_HEADER;
        selector->expression = arena_copy(arena, text_trim(text_of(at))).data;
        return header_name_is_valid(text_of(selector->expression)) ||
               error_set(err, PAWL_BAD_CONFIG, "\"%s\" is not a header's name", at);
    }
    /* With a space after its $, what is no path is a field, such as "$ [USD]". */
    if (at[0] == '$' && looks_like_path(at)) {
        if (path_read(arena, selector, err))
            return true;
        if (strchr(".[", at[1]))
            return false;
    }
    if (!at[0])
        return error_set(err, PAWL_BAD_CONFIG, "a selector cannot be empty; \"$\" is the whole");
    read_bare_name(arena, selector);
    return true;
}

const struct selector *selector_compile(struct arena *arena, const char *source, struct error *err)
{
    struct selector *selector = ARENA_NEW(arena, struct selector, 1);

    selector->source = arena_copy(arena, text_of(source)).data;
    return read_selector(arena, selector, 0, err) ? selector : NULL;
}

bool selector_needs_record(const struct selector *selector)
{
    return selector->kind == SELECTOR_PARENT || selector->kind == SELECTOR_NAME ||
           selector->kind == SELECTOR_POSITION;
}

const struct selector *selector_core(const struct selector *selector)
{
    while (selector->inner)
        selector = selector->inner;
    return selector;
}

bool selector_gives_sent_text(const struct selector *selector)
{
    return selector_reads_fields(selector_core(selector));
}

const struct selector *selector_outline(const struct selector *selector)
{
    static const struct step unknown = {STEP_NAME, {"", 0}, 0};
    static const struct selector somewhere = {SELECTOR_PATH, "$['']", &unknown, .step_count = 1};

    selector = selector_core(selector);
    if (selector->kind == SELECTOR_PATH)
        return selector;
    if (selector->field_count > 0)
        return &selector->fields[0];
    return selector->outline ? selector->outline : &somewhere;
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
        if (c < ' ')
            buffer_printf(&quoted, "\\u%04x", c);
        else
            buffer_add_char(&quoted, (char)c);
    }
    return arena_printf(arena, plain ? "%s.%s" : "%s['%s']", path, buffer_string(&quoted));
}
