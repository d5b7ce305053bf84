#include "decode/xml_envelope.h"

#include "decode/element.h"
#include "decode/markup.h"

#include <stdlib.h>

enum { MAX_DEPTH = 5, MAX_MEMBERS = 200 };

struct envelope_reader {
    struct element_reader elements;
    uintptr_t *records; /* the addresses of their elements, sorted */
    size_t record_count;
    const struct value *holder;
};

static int compare_addresses(const void *a, const void *b)
{
    uintptr_t left = *(const uintptr_t *)a;
    uintptr_t right = *(const uintptr_t *)b;

    return (left > right) - (left < right);
}

/* Where a record is an attribute or a text, the element that has it counts as the record. */
static void list_records(struct envelope_reader *reader, const xmlNodeSet *nodes,
                         struct arena *arena)
{
    int count = xmlXPathNodeSetGetLength(nodes);

    reader->records = ARENA_NEW(arena, uintptr_t, (size_t)count + 1);
    for (int i = 0; i < count; i++) {
        const xmlNode *node = nodes->nodeTab[i];

        if (node->type != XML_NAMESPACE_DECL)
            reader->records[reader->record_count++] =
                (uintptr_t)(node->type == XML_ELEMENT_NODE ? node : node->parent);
    }
    qsort(reader->records, reader->record_count, sizeof(uintptr_t), compare_addresses);
}

static bool is_record(const struct envelope_reader *reader, const xmlNode *element)
{
    uintptr_t address = (uintptr_t)element;

    return bsearch(&address, reader->records, reader->record_count, sizeof(address),
                   compare_addresses) != NULL;
}

static struct value *read_object(struct envelope_reader *reader, const xmlNode *element, int depth);

static struct value *read_child(struct envelope_reader *reader, xmlNode *element, int depth)
{
    struct value *text =
        xmlFirstElementChild(element) ? NULL : element_text(&reader->elements, element);

    if (text && (!value_is_blank(text) || !element->properties))
        return text;
    return read_object(reader, element, depth);
}

static void make_list(struct value *member, struct arena *arena)
{
    struct value *list = value_new(arena, VALUE_ARRAY);

    value_put(arena, list, "", member);
    list->name = member->name;
    list->next = member->next;
    *member = *list;
}

static struct value *read_object(struct envelope_reader *reader, const xmlNode *element, int depth)
{
    struct arena *arena = reader->elements.arena;
    struct value *object = value_new(arena, VALUE_OBJECT);
    int room = depth <= MAX_DEPTH ? MAX_MEMBERS : 0;

    for (const xmlAttr *each = element->properties; each && room > 0; each = each->next, room--)
        value_put(arena, object, (const char *)each->name,
                  element_text(&reader->elements, (const xmlNode *)each));
    for (xmlNode *child = element->children; child && room > 0; child = child->next) {
        if (child->type != XML_ELEMENT_NODE)
            continue;
        if (is_record(reader, child)) {
            reader->holder = reader->holder ? reader->holder : object;
            continue;
        }

        struct value *known = (struct value *)value_member(object, (const char *)child->name);

        if (!known) {
            struct value *member = read_child(reader, child, depth + 1);

            member->name = text_of((const char *)child->name);
            value_append(object, member);
            room--;
        } else if (known->type != VALUE_ARRAY) {
            make_list(known, arena);
        }
    }
    return object;
}

struct xml_envelope xml_envelope(struct document *document)
{
    AUTO(arena_done) struct arena scratch = {0};
    AUTO(xmlXPathFreeObject_at) xmlXPathObject *found = markup_find_records(document);
    struct envelope_reader reader = {
        .elements = {false, document->response->url, .arena = &document->arena}};
    const xmlNode *root = markup_root(document);

    if (!found || found->type != XPATH_NODESET)
        return (struct xml_envelope){0};
    list_records(&reader, found->nodesetval, &scratch);

    const struct value *object = is_record(&reader, root) ? NULL : read_object(&reader, root, 0);

    return (struct xml_envelope){object, reader.holder};
}
