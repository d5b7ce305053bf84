#include "decode/xml_envelope.h"

#include "decode/element.h"
#include "decode/markup.h"

#include <stdlib.h>

enum { MAX_DEPTH = 5, MAX_MEMBERS = 200 };

struct envelope {
    struct element_reader reader;
    uintptr_t *records; /* the addresses of their elements, sorted */
    size_t record_count;
};

static int compare_addresses(const void *a, const void *b)
{
    uintptr_t left = *(const uintptr_t *)a;
    uintptr_t right = *(const uintptr_t *)b;

    return (left > right) - (left < right);
}

/* Where a record is an attribute or a text, the element that has it counts as the record. */
static void list_records(struct envelope *envelope, const xmlNodeSet *nodes, struct arena *arena)
{
    int count = xmlXPathNodeSetGetLength(nodes);

    envelope->records = ARENA_NEW(arena, uintptr_t, (size_t)count + 1);
    for (int i = 0; i < count; i++) {
        const xmlNode *node = nodes->nodeTab[i];

        if (node->type != XML_NAMESPACE_DECL)
            envelope->records[envelope->record_count++] =
                (uintptr_t)(node->type == XML_ELEMENT_NODE ? node : node->parent);
    }
    qsort(envelope->records, envelope->record_count, sizeof(uintptr_t), compare_addresses);
}

static bool is_record(const struct envelope *envelope, const xmlNode *element)
{
    uintptr_t address = (uintptr_t)element;

    return bsearch(&address, envelope->records, envelope->record_count, sizeof(address),
                   compare_addresses) != NULL;
}

static struct value *read_object(const struct envelope *envelope, const xmlNode *element,
                                 int depth);

static struct value *read_child(const struct envelope *envelope, xmlNode *element, int depth)
{
    struct value *text =
        xmlFirstElementChild(element) ? NULL : element_text(&envelope->reader, element);

    if (text && (!value_is_blank(text) || !element->properties))
        return text;
    return read_object(envelope, element, depth);
}

static void make_list(struct value *member, struct arena *arena)
{
    struct value *list = value_new(arena, VALUE_ARRAY);

    value_put(arena, list, "", member);
    list->name = member->name;
    list->next = member->next;
    *member = *list;
}

static struct value *read_object(const struct envelope *envelope, const xmlNode *element, int depth)
{
    struct arena *arena = envelope->reader.arena;
    struct value *object = value_new(arena, VALUE_OBJECT);
    int room = depth <= MAX_DEPTH ? MAX_MEMBERS : 0;

    for (const xmlAttr *each = element->properties; each && room > 0; each = each->next, room--)
        value_put(arena, object, (const char *)each->name,
                  element_text(&envelope->reader, (const xmlNode *)each));
    for (xmlNode *child = element->children; child && room > 0; child = child->next) {
        if (child->type != XML_ELEMENT_NODE || is_record(envelope, child))
            continue;

        struct value *known = (struct value *)value_member(object, (const char *)child->name);

        if (!known) {
            value_put(arena, object, (const char *)child->name,
                      read_child(envelope, child, depth + 1));
            room--;
        } else if (known->type != VALUE_ARRAY) {
            make_list(known, arena);
        }
    }
    return object;
}

const struct value *xml_envelope(struct document *document)
{
    AUTO(arena_done) struct arena scratch = {0};
    AUTO(xmlXPathFreeObject_at) xmlXPathObject *found = markup_find_records(document);
    struct envelope envelope = {.reader = {false, document->response->url, &document->arena}};
    const xmlNode *root = markup_root(document);

    if (!found || found->type != XPATH_NODESET)
        return NULL;
    list_records(&envelope, found->nodesetval, &scratch);
    return is_record(&envelope, root) ? NULL : read_object(&envelope, root, 0);
}
