/* Fingerprints of the settings that decide a table's data. They are stored in databases, so a
 * change to how they are made costs every user a full round. */
#include "base/memory.h"
#include "job/sections.h"

#include <stdlib.h>
#include <strings.h>

enum { KEY_LIKE_LENGTH = 20 };

/* Where a member stands decides how readily it is taken for a credential. */
enum setting_kind { PLAIN, PARAMETERS, HEADERS };

/* The result does not depend on the machine's byte order. */
static uint64_t mix(uint64_t digest, uint64_t more)
{
    return text_hash(TEXT("+"), text_hash(TEXT("."), digest) ^ more);
}

static uint64_t mix_string(uint64_t digest, const char *string)
{
    return string ? text_hash(text_of(string), digest) : mix(digest, 0);
}

static bool mentions(const char *name, const char *const *words, bool whole)
{
    AUTO(buffer_done) struct buffer letters = {0};

    for (; *name; name++) {
        if (*name != '-' && *name != '_')
            buffer_add_char(&letters, *name);
    }
    for (; *words; words++) {
        if (whole ? strcasecmp(buffer_string(&letters), *words) == 0
                  : strcasestr(buffer_string(&letters), *words) != NULL)
            return true;
    }
    return false;
}

/* Errs towards no: a needless full round is better than a watermark kept for other data. */
static bool is_credential(const char *name, struct text value, enum setting_kind kind)
{
    static const char *const parameters[] = {
        "apikey", "apitoken", "accesstoken", "accesskey",    "authtoken", "privatetoken",
        "token",  "password", "secret",      "clientsecret", NULL};
    static const char *const headers[] = {"authorization", "apikey",          "token",
                                          "secret",        "cookie",          "useragent",
                                          "authkey",       "subscriptionkey", NULL};
    bool is_secret = text_starts(value, "{{secret.") || text_starts(value, "{{token}}");

    if (kind == PLAIN)
        return false;
    if (is_secret && strstr(value.data, "}}") == value.data + value.length - 2)
        return true;
    if (kind == HEADERS)
        return mentions(name, headers, false) || text_contains(value, TEXT("{{secret."));
    if (text_contains(value, TEXT("{{")) && !text_starts(value, "{{env."))
        return false;
    return mentions(name, parameters, true) ||
           (strcasecmp(name, "key") == 0 && value.length >= KEY_LIKE_LENGTH);
}

/* An environment variable counts with its value, and a secret not even with its name. */
static uint64_t digest_text(struct text text)
{
    AUTO(arena_done) struct arena arena = {0};
    struct error ignored;
    const struct value *string = value_string(&arena, text);
    const struct template *template = template_compile(&arena, string, &ignored);
    const char *rest = string->text.data;
    uint64_t digest = 0;

    for (const struct reference *each = template_references(template); each; each = each->next) {
        const char *at = strstr(rest, each->written);

        if (!at)
            break;
        digest = text_hash((struct text){rest, (size_t)(at - rest)}, digest);
        if (each->kind != PLACEHOLDER_SECRET)
            digest = mix_string(digest, each->written);
        if (each->kind == PLACEHOLDER_ENV)
            digest = mix_string(digest, getenv(each->name));
        rest = at + strlen(each->written);
    }
    return text_hash(text_after(string->text, (size_t)(rest - string->text.data)), digest);
}

static uint64_t digest_name(struct text name, enum setting_kind kind)
{
    uint64_t digest = 0;

    if (kind != HEADERS)
        return text_hash(name, 0);
    for (size_t i = 0; i < name.length; i++)
        digest = mix(digest, (unsigned char)(name.data[i] | ' '));
    return digest;
}

/* Members are summed, so that their order does not count, and {} is as good as nothing. */
static uint64_t digest_setting(const struct value *value, enum setting_kind kind)
{
    uint64_t digest = 0;

    if (value && !value_is_container(value))
        return mix(digest_text(value->text), value->type);
    VALUE_FOR_EACH(child, value) {
        if (value->type == VALUE_ARRAY)
            digest = mix(digest, digest_setting(child, kind));
        else if (value_is_container(child) || !is_credential(child->name.data, child->text, kind))
            digest += mix(digest_name(child->name, kind), digest_setting(child, kind));
    }
    return digest;
}

uint64_t value_digest(const struct value *value)
{
    uint64_t digest = value ? text_hash(value->text, value->type) : 0;

    VALUE_FOR_EACH(child, value) {
        if (value->type == VALUE_ARRAY)
            digest = mix(digest, value_digest(child));
        else
            digest += text_hash(child->name, value_digest(child));
    }
    return digest;
}

/* Leaves out user:password@, and the credentials in the query. */
static uint64_t digest_url(const char *url)
{
    AUTO(free_at) char *copy = memory_strdup(url ? url : "");
    char *query = copy;
    char *address = strsep(&query, "?");
    char *host = strstr(address, "://");
    const char *at = host ? memrchr(host + 3, '@', strcspn(host + 3, "/")) : NULL;

    if (at)
        memmove(host + 3, at + 1, strlen(at + 1) + 1);

    uint64_t digest = digest_text(text_of(address));

    while (query) {
        char *value = strsep(&query, "&");
        const char *name = strsep(&value, "=");
        struct text text = text_of(value ? value : "");

        if (!is_credential(name, text, PARAMETERS))
            digest = mix(mix_string(digest, name), digest_text(text));
    }
    return digest;
}

static uint64_t digest_request(const struct table *table)
{
    const struct request_spec *request = &table->request;
    uint64_t digest = digest_url(template_source(request->url)->text.data);

    digest =
        mix(digest, digest_url(url_is_absolute(request->url) ? NULL : table->transport.base_url));
    digest = mix_string(digest, request->method);
    digest = mix(digest, digest_setting(template_source(request->params), PARAMETERS));
    digest = mix(digest, digest_setting(template_source(request->body), PARAMETERS));
    digest = mix(digest, digest_setting(template_source(request->form), PARAMETERS));
    return mix(digest, digest_setting(template_source(request->headers), HEADERS));
}

/* Of the members that are given, among names that end in NULL. */
static uint64_t digest_members(const struct value *object, const char *const *names)
{
    uint64_t digest = 0;

    for (; *names; names++) {
        const struct value *member = setting_given(object, *names);

        if (member && member->type != VALUE_FALSE)
            digest += mix_string(digest_setting(member, PLAIN), *names);
    }
    return digest;
}

#define MEMBERS(object, ...) digest_members(object, (const char *const[]){__VA_ARGS__, NULL})

/* Where a default can be spelled out, or a word in another case, the meaning is what counts. */
void finish_fingerprints(const struct loader *loader, struct table *table)
{
    const struct value *settings = loader->merged;
    const struct value *paginate = value_member(settings, "paginate");
    const struct value *each = value_member(settings, "for_each");
    const uint64_t parts[] = {
        digest_request(table),
        MEMBERS(settings, "encoding", "delimiter", "empty", "columns", "only_columns", "raw",
                "deleted"),
        table->decoding.format,
        mix_string(0, table->decoding.records->source),
        table->decoding.header_row ? 1 : MEMBERS(settings, "fields"),
        table->paging.type,
        table->paging.replayable,
        table->paging.start ? MEMBERS(paginate, "start") : (uint64_t)table->paging.first,
        MEMBERS(paginate, "next", "param", "add", "spread", "keep", "pages", "more", "until_empty",
                "total"),
        table->incremental ? table->incremental->unit : 0,
        MEMBERS(value_member(settings, "incremental"), "field", "start", "stop_at_seen",
                "resume_from"),
        table->mode,
        table->for_each ? table->for_each->source + 1 : 0,
        MEMBERS(each, "table", "batch"),
    };

    for (size_t i = 0; i < COUNT_OF(parts); i++)
        table->fingerprint = mix(table->fingerprint, parts[i]);
    table->format_1_fingerprint = table->fingerprint;
    table->item_fingerprint = MEMBERS(each, "values", "sql", "windows", "only_changed");
}
