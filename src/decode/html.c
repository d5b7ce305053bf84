/* libxml2 builds trees by the rules of HTML 4. They are corrected here where selectors copied from
 * a browser would otherwise miss. */
#include "base/memory.h"
#include "decode/libxml.h"
#include "decode/markup.h"

#include <libxml/HTMLparser.h>
#include <libxml/HTMLtree.h>
#include <libxml/SAX2.h>
#include <strings.h>
#include <uniconv.h>

#define VOID_ELEMENTS " source track wbr embed keygen "
#define HEAD_ELEMENTS " title meta link base style script noscript template "
#define CLOSE_A_PARAGRAPH \
    " section article aside nav main header footer figure figcaption details dialog hgroup " \
    "search "

/* Without RECOVER, any end tag inside a script ends the script. */
enum {
    OPTIONS = HTML_PARSE_NONET | HTML_PARSE_RECOVER | HTML_PARSE_IGNORE_ENC | HTML_PARSE_NODEFDTD,
    TAIL_LENGTH = 4096,
};

static void start_element(void *context, const xmlChar *name, const xmlChar **attributes)
{
    xmlParserCtxt *parser = context;
    const xmlNode starting = {.type = XML_ELEMENT_NODE, .name = name};

    if (libxml_is(parser->node, " body ") && libxml_is(&starting, " html body "))
        return;
    if (libxml_is(parser->node, " p ") && libxml_is(&starting, CLOSE_A_PARAGRAPH))
        xmlSAX2EndElement(parser, parser->node->name);
    xmlSAX2StartElement(parser, name, attributes);
    if (libxml_is(parser->node, VOID_ELEMENTS) ||
        (libxml_is(parser->node, " form ") && libxml_is(parser->node->parent, " table tbody tr ")))
        xmlSAX2EndElement(parser, name);
}

/* The parser still ends the elements that start_element ended early. The body never ends, since
 * what follows it belongs inside. */
static void end_element(void *context, const xmlChar *name)
{
    xmlParserCtxt *parser = context;
    const xmlNode *open = parser->node;
    const xmlChar *colon = xmlStrchr(name, ':');

    if (open && !libxml_is(open, " body ") &&
        (xmlStrEqual(open->name, name) || (colon && xmlStrEqual(open->name, colon + 1))))
        xmlSAX2EndElement(parser, name);
}

/* &#150; and its neighbours are not controls, but what windows-1252 has there. */
static void add_characters(void *context, const xmlChar *text, int length)
{
    AUTO(free_at) char *meant = NULL;

    if (length == 2 && text[0] == 0xC2 && text[1] <= 0x9F)
        meant = (char *)u8_strconv_from_encoding((const char[]){(char)text[1], '\0'}, "CP1252",
                                                 iconveh_error);
    xmlSAX2Characters(context, meant ? BAD_CAST meant : text, meant ? (int)strlen(meant) : length);
}

static xmlNode *insert_element(xmlNode *after, const char *name)
{
    return xmlAddNextSibling(after,
                             memory_check(xmlNewDocNode(after->doc, NULL, BAD_CAST name, NULL)));
}

static void imply_tbody(xmlNode *table)
{
    xmlNode *body = NULL;

    for (xmlNode *child = xmlFirstElementChild(table), *next; child; child = next) {
        next = xmlNextElementSibling(child);
        if (libxml_is(child, " thead tbody tfoot "))
            body = NULL;
        if (!libxml_is(child, " tr "))
            continue;
        if (!body)
            body = insert_element(child, "tbody");
        xmlUnlinkNode(child);
        xmlAddChild(body, child);
    }
}

/* Where <body> is left out, elements that HTML 4 does not know stay in the head. */
static void move_strays(xmlNode *head)
{
    xmlNode *body = xmlNextElementSibling(head);

    for (xmlNode *child = xmlLastElementChild(head), *previous; child; child = previous) {
        previous = xmlPreviousElementSibling(child);
        if (libxml_is(child, HEAD_ELEMENTS))
            continue;
        if (!libxml_is(body, " body "))
            body = insert_element(head, "body");
        xmlUnlinkNode(child);
        if (body->children)
            xmlAddPrevSibling(body->children, child);
        else
            xmlAddChild(body, child);
    }
}

/* Tags in it are only text. */
static void flatten_textarea(xmlNode *area)
{
    xmlBuffer *source = memory_check(xmlBufferCreate());

    for (xmlNode *child = area->children; child; child = child->next) {
        if (child->type == XML_TEXT_NODE)
            xmlBufferCat(source, child->content);
        else
            htmlNodeDump(source, area->doc, child);
    }
    xmlNodeSetContent(area, NULL);
    xmlNodeAddContent(area, xmlBufferContent(source));
    xmlBufferFree(source);
}

static void correct_tree(xmlDoc *tree)
{
    for (xmlNode *node = (xmlNode *)tree; node; node = libxml_next(node, (xmlNode *)tree)) {
        if (libxml_is(node, " table "))
            imply_tbody(node);
        else if (libxml_is(node, " head "))
            move_strays(node);
        else if (libxml_is(node, " textarea ") && xmlFirstElementChild(node))
            flatten_textarea(node);
    }
}

/* Comments may follow it, as caches add them. */
static bool ends_with_html_tag(struct text text)
{
    const char *at = text.data + text.length - MIN(text.length, TAIL_LENGTH);

    while ((at = strcasestr(at, "</html>"))) {
        for (at += strlen("</html>"); at; at = strstr(at, "-->"), at = at ? at + 3 : NULL) {
            at += strspn(at, " \t\r\n");
            if (strncmp(at, "<!--", 4) != 0)
                break;
        }
        if (!at || !*at)
            return at;
    }
    return false;
}

/* libxml2 may take a NUL for the end of the page, and drops a form feed. */
static void blank_out(struct text text, char unwanted)
{
    char *end = (char *)text.data + text.length;

    for (char *at = (char *)text.data; (at = memchr(at, unwanted, (size_t)(end - at)));)
        *at = ' ';
}

/* <!--> is a whole comment, but libxml2 would read on to the end of the next. */
static void close_empty_comments(char *at)
{
    while (at && (at = strstr(at, "<!--"))) {
        char *end = strstr(at + strlen("<!"), "-->");

        if (end && end < at + strlen("<!--")) {
            at[1] = '?';
            at[2] = 'x';
        }
        at = end;
    }
}

static bool open_html(struct document *document, struct error *err)
{
    AUTO(libxml_trap_release) struct libxml_trap trap;

    libxml_trap_set(&trap);

    AUTO(xmlFreeParserCtxt_at) xmlParserCtxt *parser = memory_check(htmlNewParserCtxt());
    struct text rest = document->text;

    blank_out(rest, '\0');
    blank_out(rest, '\f');
    close_empty_comments((char *)rest.data);
    parser->sax->characters = add_characters;
    parser->sax->startElement = start_element;
    parser->sax->endElement = end_element;

    AUTO(xmlFreeDoc_at)
    xmlDoc *tree = htmlCtxtReadIO(parser, libxml_read_text, NULL, &rest, NULL, "UTF-8", OPTIONS);

    if (text_trim(document->text).length > 0 && !libxml_check_parse(&trap, "HTML", err))
        return false;
    if (rest.length > 0)
        return error_set(err, PAWL_BAD_DATA, "the HTML parser stopped %zu bytes before the end",
                         rest.length);
    if (!tree)
        tree = memory_check(htmlNewDocNoDtD(NULL, NULL));
    correct_tree(tree);
    markup_adopt(document, TAKE(tree), NULL);
    document->whole = ends_with_html_tag(document->text);
    return true;
}

const struct decoder html_decoder = {
    .open = open_html,
    .select = markup_select,
    .records = markup_send,
    .accept = "text/html, application/xhtml+xml, */*;q=0.8",
    .unclosed = BODY_PROBABLY_CUT,
};
