#include "decode/element.h"

#include "base/lookup.h"
#include "base/memory.h"
#include "base/url.h"
#include "decode/libxml.h"

#define SPACES " \t\r\n\f"
#define NO_BREAK_SPACE "\xC2\xA0"
#define UNSEEN " script style template head "
#define VERBATIM " pre textarea script style "
#define BLOCKS \
    " br p div li dt dd td th tr ul ol dl table h1 h2 h3 h4 h5 h6 hr pre blockquote address " \
    "caption option section article aside nav main header footer figure figcaption summary "

static bool is_text(const xmlNode *node)
{
    return node->type == XML_TEXT_NODE || node->type == XML_CDATA_SECTION_NODE;
}

static void add_space(struct buffer *out)
{
    if (out->length > 0 && out->data[out->length - 1] != ' ')
        buffer_add_char(out, ' ');
}

static void add_collapsed(struct buffer *out, const char *text)
{
    while (*text) {
        size_t word = strcspn(text, SPACES);

        buffer_add(out, (struct text){text, word});
        if (text[word])
            add_space(out);
        text += word + strspn(text + word, SPACES);
    }
}

static void add_seen_text(struct buffer *out, const xmlNode *node)
{
    if (is_text(node))
        add_collapsed(out, libxml_text(node->content).data);
    for (const xmlNode *child = node->children; child; child = child->next) {
        bool block = libxml_is(child, BLOCKS);

        if (block)
            add_space(out);
        if (is_text(child) || (child->type == XML_ELEMENT_NODE && !libxml_is(child, UNSEEN)))
            add_seen_text(out, child);
        if (block)
            add_space(out);
    }
}

static void add_all_text(struct buffer *out, const xmlNode *top)
{
    for (const xmlNode *node = top; node; node = libxml_next(node, top)) {
        if (is_text(node) || (node == top && node->type == XML_COMMENT_NODE))
            buffer_add(out, libxml_text(node->content));
    }
}

/* &nbsp; is how a table keeps an empty cell open. */
static struct text trim_html(struct text text)
{
    size_t width = strlen(NO_BREAK_SPACE);

    for (;;) {
        text = text_trim(text);
        if (text_starts(text, NO_BREAK_SPACE))
            text = text_after(text, width);
        else if (text.length >= width &&
                 text_is(text_after(text, text.length - width), NO_BREAK_SPACE))
            text.length -= width;
        else
            return text;
    }
}

static struct value *attribute_text(const struct element_reader *reader, const xmlNode *attribute)
{
    AUTO(buffer_done) struct buffer all = {0};
    struct text name = libxml_text(attribute->name);

    add_all_text(&all, attribute);

    struct text text = text_trim(buffer_text(&all));
    bool link = text.length > 0 && (text_is(name, "href") || text_is(name, "src"));
    AUTO(free_at) char *url = link ? url_resolve(reader->base, text) : NULL;

    return value_string(reader->arena, url ? text_of(url) : text);
}

struct value *element_text(const struct element_reader *reader, const xmlNode *node)
{
    AUTO(buffer_done) struct buffer text = {0};

    if (node->type == XML_ATTRIBUTE_NODE)
        return attribute_text(reader, node);
    if (!reader->html && node->children && node->children == node->last && is_text(node->children))
        return value_string(reader->arena, text_trim(libxml_text(node->children->content)));
    if (!reader->html || node->type == XML_COMMENT_NODE ||
        libxml_is(is_text(node) ? node->parent : node, VERBATIM)) {
        add_all_text(&text, node);
        return value_string(reader->arena, text_trim(buffer_text(&text)));
    }
    add_seen_text(&text, node);
    return value_string(reader->arena, trim_html(buffer_text(&text)));
}

/* An object under construction, in which a name that comes again makes an array. */
struct builder {
    const struct element_reader *reader;
    struct value *object;
    struct lookup *groups;
};

struct group {
    struct value *member;
    size_t count;
};

/* Adds value under name, after enough nulls to bring it to position. Returns its position. */
static size_t add_field(struct builder *builder, struct text name, struct value *value,
                        size_t position)
{
    struct arena *arena = builder->reader->arena;
    struct group **slot = (struct group **)lookup_slot(&builder->groups, name, arena);

    if (value_is_blank(value))
        value = value_new(arena, VALUE_NULL);
    if (!*slot) {
        *slot = ARENA_NEW(arena, struct group, 1);
        **slot = (struct group){position == 0 ? value : value_new(arena, VALUE_NULL), 1};
        (*slot)->member->name = name;
        value_append(builder->object, (*slot)->member);
        if (position == 0)
            return 0;
    }

    struct group *group = *slot;

    if (group->count == 1) {
        struct value *array = value_new(arena, VALUE_ARRAY);

        value_put(arena, array, "", group->member);
        array->name = name;
        array->next = group->member->next;
        *group->member = *array;
    }
    for (; group->count < position; group->count++)
        value_append(group->member, value_new(arena, VALUE_NULL));
    value_append(group->member, value);
    return group->count++;
}

static void add_attributes(struct builder *builder, const xmlNode *element)
{
    for (const xmlAttr *each = element->properties; each; each = each->next) {
        struct text name = libxml_text(each->name);
        bool left_out = text_is(name, "class") || text_is(name, "style") || text_is(name, "text");

        if (!builder->reader->html || !left_out)
            add_field(builder, name, attribute_text(builder->reader, (const xmlNode *)each), 0);
    }
}

static bool has_own_text(const xmlNode *element)
{
    for (const xmlNode *child = element->children; child; child = child->next) {
        if (is_text(child) && text_trim(libxml_text(child->content)).length > 0)
            return true;
    }
    return false;
}

/* <guid isPermaLink="false">7</guid> stays a scalar that can be a key, so its attributes go beside
 * it: guid_isPermaLink. Where it repeats, their arrays keep step with it. */
static void add_leaf(struct builder *builder, const xmlNode *leaf)
{
    enum { MAX_STEPPED = 1000 }; /* bounds the nulls that pad a new attribute's array */
    const struct element_reader *reader = builder->reader;
    size_t position = add_field(builder, libxml_text(leaf->name), element_text(reader, leaf), 0);

    for (const xmlAttr *each = leaf->properties; each; each = each->next) {
        const char *name = arena_printf(reader->arena, "%s_%s", leaf->name, each->name);

        add_field(builder, text_of(name), attribute_text(reader, (const xmlNode *)each),
                  position <= MAX_STEPPED ? position : 0);
    }
}

/* Inside text that has markup in it, the outermost element holds all of that text. */
static struct value *xml_fields(const struct element_reader *reader, const xmlNode *element,
                                bool inside_text)
{
    struct builder builder = {reader, value_new(reader->arena, VALUE_OBJECT), NULL};
    bool has_text = !inside_text && has_own_text(element);

    add_attributes(&builder, element);
    for (xmlNode *child = element->children; child; child = child->next) {
        if (child->type != XML_ELEMENT_NODE)
            continue;
        if (xmlFirstElementChild(child) || (child->properties && !has_own_text(child)))
            add_field(&builder, libxml_text(child->name),
                      xml_fields(reader, child, inside_text || has_text), 0);
        else
            add_leaf(&builder, child);
    }
    if (has_text)
        add_field(&builder, TEXT("value"), element_text(reader, element), 0);
    return builder.object;
}

struct value *element_fields(const struct element_reader *reader, const xmlNode *element)
{
    if (!reader->html)
        return xml_fields(reader, element, false);

    struct builder builder = {reader, value_new(reader->arena, VALUE_OBJECT), NULL};

    add_attributes(&builder, element);
    add_field(&builder, TEXT("text"), element_text(reader, element), 0);
    return builder.object;
}
