#include "decode/charset.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <strings.h>

#define UTF8_BOM "\xEF\xBB\xBF"
#define LABEL_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.:"

enum { MAX_LABEL = 40, DECLARATION_WINDOW = 64 * 1024 };

/* The labels that browsers take to mean something else than iconv does. */
static const struct meaning {
    const char *name;
    const char *extension; /* has the rest of the characters that browsers know by these labels */
    const char *labels;
} meanings[] = {
    {"UTF-8", NULL, " utf-8 utf8 utf-8-sig unicode-1-1-utf-8 "},
    {"UTF-16LE", NULL, " utf-16 unicode ucs-2 csunicode iso-10646-ucs-2 "},
    {"WINDOWS-1252", NULL,
     " iso-8859-1 iso8859-1 iso88591 iso_8859-1 iso_8859-1:1987 latin1 latin-1 l1 csisolatin1 "
     "cp819 "
     "ibm819 iso-ir-100 ascii us-ascii ansi_x3.4-1968 x-cp1252 "},
    {"WINDOWS-1254", NULL, " iso-8859-9 iso8859-9 iso88599 iso_8859-9 latin5 l5 csisolatin5 "},
    {"WINDOWS-874", NULL, " iso-8859-11 iso8859-11 iso885911 tis-620 dos-874 "},
    {"ISO-8859-8", NULL, " iso-8859-8-i iso-8859-8-e logical visual "},
    {"MACINTOSH", NULL, " x-mac-roman "},
    {"MAC-CYRILLIC", NULL, " x-mac-cyrillic x-mac-ukrainian "},
    {"GB18030", "GBK", " gb2312 gb_2312 gb_2312-80 csgb2312 chinese iso-ir-58 gbk x-gbk gb18030 "},
    {"BIG5", "BIG5-HKSCS", " big5 big5-hkscs cn-big5 csbig5 x-x-big5 "},
    {"CP932", NULL, " shift_jis shift-jis sjis x-sjis ms_kanji ms932 csshiftjis windows-31j "},
    {"EUC-JP-MS", NULL, " euc-jp x-euc-jp cseucpkdfmtjapanese "},
    {"CP949", NULL,
     " euc-kr cseuckr korean ks_c_5601-1987 ks_c_5601-1989 ksc5601 ksc_5601 windows-949 "},
};

struct charset {
    char name[MAX_LABEL + 1];
    const char *extension;
    const char *origin; /* for messages */
};

/* NULL if iconv does not know the name. */
static iconv_t open_converter(const char *name)
{
    iconv_t converter = iconv_open("UTF-8", name);

    return (intptr_t)converter == -1 ? NULL : converter;
}

static void close_converter(iconv_t *converter)
{
    if (*converter)
        iconv_close(*converter);
}

/* False if label is NULL or unknown, which browsers treat alike. */
static bool take_label(struct charset *charset, const char *label, const char *origin)
{
    size_t length = label ? strspn(label, LABEL_CHARACTERS) : 0;
    char word[MAX_LABEL + 3];

    if (length == 0 || length > MAX_LABEL)
        return false;
    *charset = (struct charset){.origin = origin};
    snprintf(word, sizeof(word), " %.*s ", (int)length, label);
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        if (strcasestr(meanings[i].labels, word)) {
            snprintf(charset->name, sizeof(charset->name), "%s", meanings[i].name);
            charset->extension = meanings[i].extension;
            return true;
        }
    }
    memcpy(charset->name, label, length);

    AUTO(close_converter) iconv_t converter = open_converter(charset->name);

    return converter;
}

static const char *label_by_bom(struct text body)
{
    if (text_starts(body, UTF8_BOM))
        return "UTF-8";
    if (text_starts(body, "\xFE\xFF"))
        return "UTF-16BE";
    return text_starts(body, "\xFF\xFE") ? "UTF-16LE" : NULL;
}

/* Where the value of name= starts, in the first length bytes of a string. */
static const char *find_parameter(const char *string, size_t length, const char *name)
{
    for (size_t i = 0; i < length; i++) {
        if (strncasecmp(string + i, name, strlen(name)) != 0)
            continue;

        const char *after = string + i + strlen(name);

        after += strspn(after, " \t\r\n");
        if (*after == '=')
            return after + strspn(after, "= \t\r\n\"'");
    }
    return NULL;
}

static const char *label_by_meta(const char *html)
{
    for (const char *at = strchr(html, '<'); at && at - html < DECLARATION_WINDOW;) {
        const char *end = strncmp(at, "<!--", 4) == 0 ? strstr(at, "-->") : strchr(at, '>');

        if (!end)
            return NULL;

        const char *label = strncasecmp(at, "<meta", 5) == 0
                                ? find_parameter(at, (size_t)(end - at), "charset")
                                : NULL;

        if (label)
            return label;
        at = strchr(end, '<');
    }
    return NULL;
}

static const char *label_by_document(enum format format, struct text body)
{
    const char *label = format == FORMAT_HTML ? label_by_meta(body.data) : NULL;

    body = text_trim(body);
    if (!label && (format == FORMAT_HTML || format == FORMAT_XML) && text_starts(body, "<?xml"))
        label = find_parameter(body.data, strcspn(body.data, ">"), "encoding");

    /* A declaration that could be read as ASCII is not in UTF-16, whatever it says. */
    return label && strncasecmp(label, "utf-16", 6) == 0 ? "UTF-8" : label;
}

static bool choose(const struct decoding *decoding, struct response *response,
                   struct charset *charset, struct error *err)
{
    struct text body = buffer_text(&response->body);
    const char *given = response->encoding ? response->encoding : decoding->encoding;
    const char *bom = label_by_bom(body);

    if (given && !(bom && strcasecmp(given, "utf-16") == 0))
        return take_label(charset, given, "as the job says") ||
               error_set(err, PAWL_BAD_CONFIG,
                         "\"encoding\": \"%s\" is unknown; `iconv -l` lists the names", given);

    const char *type = response_header(response, "Content-Type");

    return take_label(charset, bom, "as its byte order mark says") ||
           take_label(charset, type ? find_parameter(type, strlen(type), "charset") : NULL,
                      "as Content-Type says") ||
           take_label(charset, label_by_document(decoding->format, body), "as it says itself") ||
           take_label(charset, "UTF-8", "the default where none is declared");
}

static bool refuse(const struct charset *charset, struct text body, const char *at,
                   struct error *err)
{
    if (text_starts(body, "PK\3\4"))
        return error_set(err, PAWL_BAD_DATA,
                         "the body is a ZIP archive or a spreadsheet, not text; use the URL of a "
                         "plain or gzip file");
    return error_set(err, PAWL_BAD_DATA,
                     "the byte at offset %td of the body is not valid in %s (%s); set \"encoding\" "
                     "to the one that it is written in, such as \"windows-1252\"",
                     at - body.data, charset->name, charset->origin);
}

/* Converts up to limit bytes off the front of rest, and returns iconv's errno, or 0. */
static int convert_some(iconv_t converter, struct text *rest, size_t limit, struct buffer *out)
{
    enum { ROOM = 64 * 1024 };
    char *in = (char *)rest->data;
    size_t in_left = MIN(rest->length, limit);
    size_t out_left = ROOM;
    char *room = buffer_extend(out, ROOM);
    int problem = iconv(converter, &in, &in_left, &room, &out_left) == (size_t)-1 ? errno : 0;

    /* Some converters hold a letter back until they know that no accent follows. */
    if (!problem && iconv(converter, NULL, NULL, &room, &out_left) == (size_t)-1)
        problem = errno;
    buffer_truncate(out, out->length - out_left);
    *rest = text_after(*rest, (size_t)(in - rest->data));
    return problem;
}

static bool convert(const struct charset *charset, struct buffer *body, struct error *err)
{
    AUTO(close_converter) iconv_t converter = open_converter(charset->name);
    AUTO(close_converter)
    iconv_t extension = charset->extension ? open_converter(charset->extension) : NULL;
    AUTO(buffer_done) struct buffer out = {0};
    struct text rest = buffer_text(body);
    int problem = 0;

    if (!converter)
        return error_set(err, PAWL_BAD_DATA, "this system's iconv cannot convert %s (%s)",
                         charset->name, charset->origin);
    while ((problem = convert_some(converter, &rest, SIZE_MAX, &out))) {
        size_t left = rest.length;

        if (problem != E2BIG && extension)
            convert_some(extension, &rest, 2, &out);
        if (problem != E2BIG && rest.length == left)
            return refuse(charset, buffer_text(body), rest.data, err);
    }
    buffer_done(body);
    *body = out;
    out = (struct buffer){0};
    return true;
}

bool charset_decode(const struct decoding *decoding, struct response *response, struct text *text,
                    struct error *err)
{
    struct charset charset;

    if (!choose(decoding, response, &charset, err))
        return false;
    if (strcmp(charset.name, "UTF-8") == 0) {
        struct text body = buffer_text(&response->body);
        const char *invalid = text_find_invalid(body);

        if (invalid)
            return refuse(&charset, body, invalid, err);
    } else if (!convert(&charset, &response->body, err)) {
        return false;
    }
    response->encoding = "UTF-8";
    *text = buffer_text(&response->body);
    while (text_starts(*text, UTF8_BOM))
        *text = text_after(*text, strlen(UTF8_BOM));
    return true;
}
