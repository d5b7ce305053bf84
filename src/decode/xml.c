#include "base/memory.h"
#include "decode/libxml.h"
#include "decode/markup.h"

#include <strings.h>

/* Never NOENT, DTDLOAD or XINCLUDE, which read files; nor RECOVER or HUGE. */
enum { OPTIONS = XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_IGNORE_ENC };

/* Even an internal entity can make megabytes out of kilobytes. */
static void refuse_entity(void *context, const xmlChar *name, int type, const xmlChar *public_id,
                          const xmlChar *system_id, xmlChar *content)
{
    xmlParserCtxt *parser = context;

    (void)name, (void)type, (void)public_id, (void)system_id, (void)content;
    *(bool *)parser->_private = true;
    xmlStopParser(parser);
}

/* A prefix that was never declared is still part of the name. */
static void drop_namespace(xmlNode *node)
{
    const char *colon = strrchr((const char *)node->name, ':');

    node->ns = NULL;
    if (colon && colon[1])
        xmlNodeSetName(node, (const xmlChar *)colon + 1);
}

static void drop_namespaces(xmlNode *root)
{
    for (xmlNode *node = root; node; node = libxml_next(node, root)) {
        if (node->type != XML_ELEMENT_NODE)
            continue;
        drop_namespace(node);
        for (xmlAttr *attribute = node->properties; attribute; attribute = attribute->next)
            drop_namespace((xmlNode *)attribute);
    }
}

static bool explain(struct text text, struct error *err)
{
    if (strncasecmp(text.data, "<!doctype html", 14) != 0 &&
        strncasecmp(text.data, "<html", 5) != 0)
        return false;
    return error_set(
        err, PAWL_BAD_DATA,
        "%s; the body is HTML, perhaps an error, login or captcha page. Check the URL, "
        "the credentials and \"format\"",
        err->message);
}

static bool open_xml(struct document *document, struct error *err)
{
    AUTO(libxml_trap_release) struct libxml_trap trap;

    libxml_trap_set(&trap);

    AUTO(xmlFreeParserCtxt_at) xmlParserCtxt *parser = memory_check(xmlNewParserCtxt());
    struct text text = text_trim(document->text);
    struct text rest = text;
    bool has_entities = false;

    if (text.length == 0)
        return error_set(err, PAWL_BAD_DATA, "the body is empty where XML was expected");
    if (memchr(text.data, '\0', text.length))
        return error_set(
            err, PAWL_BAD_DATA,
            "the body has a NUL byte, so it is not XML; if it is UTF-16, set \"encoding\"");
    parser->_private = &has_entities;
    parser->sax->entityDecl = refuse_entity;

    AUTO(xmlFreeDoc_at)
    xmlDoc *tree = xmlCtxtReadIO(parser, libxml_read_text, NULL, &rest, NULL, "UTF-8", OPTIONS);

    if (has_entities)
        return error_set(err, PAWL_BAD_DATA,
                         "the XML declares entities (<!ENTITY>), which pawl does not expand");
    if (!libxml_check_parse(&trap, "XML", err))
        return explain(text, err);
    if (!tree)
        return error_set(err, PAWL_BAD_DATA, "the XML is not well-formed");
    drop_namespaces(xmlDocGetRootElement(tree));
    markup_adopt(document, TAKE(tree), false);
    document->whole = true;
    return true;
}

const struct decoder xml_decoder = {open_xml, markup_select, markup_send};
