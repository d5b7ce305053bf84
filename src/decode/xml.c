#include "base/memory.h"
#include "decode/libxml.h"
#include "decode/markup.h"

#include <libxml/SAX2.h>
#include <strings.h>

/* NOENT, DTDLOAD and XINCLUDE would read files, RECOVER would accept a cut document, and HUGE
 * would lift the limits. With COMPACT, the tree must not be changed. */
enum { OPTIONS = XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_COMPACT | XML_PARSE_IGNORE_ENC };

/* Even an internal entity can make megabytes out of kilobytes. */
static void refuse_entity(void *context, const xmlChar *name, int type, const xmlChar *public_id,
                          const xmlChar *system_id, xmlChar *content)
{
    xmlParserCtxt *parser = context;

    (void)name, (void)type, (void)public_id, (void)system_id, (void)content;
    *(bool *)parser->_private = true;
    xmlStopParser(parser);
}

/* Builds the element as if it and its attributes had no namespace. Each attribute comes as its
 * name, prefix, namespace, and the two ends of its value. */
static void start_element(void *parser, const xmlChar *name, const xmlChar *prefix,
                          const xmlChar *namespace, int declaration_count,
                          const xmlChar **declarations, int attribute_count, int default_count,
                          const xmlChar **attributes)
{
    (void)prefix, (void)namespace, (void)declaration_count, (void)declarations;
    for (size_t i = 0; i < (size_t)attribute_count; i++)
        attributes[i * 5 + 1] = attributes[i * 5 + 2] = NULL;
    xmlSAX2StartElementNs(parser, name, NULL, NULL, 0, NULL, attribute_count, default_count,
                          attributes);
}

static bool explain(struct text text, struct error *err)
{
    if (strncasecmp(text.data, "<!doctype html", 14) != 0 &&
        strncasecmp(text.data, "<html", 5) != 0)
        return error_set(err, PAWL_BAD_DATA, "%s" CHECK_URL_AND_FORMAT, err->message);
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
        return error_set(err, PAWL_BAD_DATA,
                         "the body is empty where XML was expected" CHECK_URL_AND_FORMAT);
    if (memchr(text.data, '\0', text.length))
        return error_set(
            err, PAWL_BAD_DATA,
            "the body has a NUL byte, so it is not XML; if it is UTF-16, set \"encoding\"");
    parser->_private = &has_entities;
    parser->sax->startElementNs = start_element;
    parser->sax->entityDecl = refuse_entity;

    AUTO(xmlFreeDoc_at)
    xmlDoc *tree = xmlCtxtReadIO(parser, libxml_read_text, NULL, &rest, NULL, "UTF-8", OPTIONS);

    if (has_entities)
        return error_set(err, PAWL_BAD_DATA,
                         "the XML declares entities (<!ENTITY>), which pawl does not expand");
    if (!libxml_check_parse(&trap, "XML", err))
        return explain(text, err);
    if (!tree)
        return error_set(err, PAWL_BAD_DATA, "the XML is not well-formed" CHECK_URL_AND_FORMAT);
    markup_adopt(document, TAKE(tree), false);
    document->whole = true;
    return true;
}

const struct decoder xml_decoder = {
    .open = open_xml,
    .select = markup_select,
    .records = markup_send,
    .accept = "application/xml, text/xml, */*;q=0.8",
    .unclosed = BODY_CUT,
};
