/* Turns the URL and headers that a person gave into settings, with secrets for credentials. */
#include "base/memory.h"
#include "base/url.h"
#include "init/private.h"
#include "net/query.h"
#include "secret/names.h"

#include <ctype.h>
#include <strings.h>

enum { MAX_NAME_BYTES = 60 };

/* Any other header becomes a secret. These would have their everyday values blanked out of the
 * records. */
static const char PLAIN_HEADERS[] = " accept acceptlanguage acceptencoding contenttype useragent"
                                    " referer origin prefer cachecontrol xrequestedwith ";

/* Letters, digits and single underscores, in one case. */
static const char *to_identifier(struct arena *arena, struct text text, int (*to_case)(int))
{
    AUTO(buffer_done) struct buffer name = {0};

    for (size_t i = 0; i < text.length && name.length < MAX_NAME_BYTES; i++) {
        unsigned char c = (unsigned char)text.data[i];

        if (isalnum(c) && name.length > 0 && !isalnum((unsigned char)text.data[i - 1]))
            buffer_add_char(&name, '_');
        if (name.length > 0 ? isalnum(c) : isalpha(c))
            buffer_add_char(&name, (char)to_case(c));
    }
    return arena_copy(arena, buffer_text(&name)).data;
}

/* The last part of the path that is a word, without its extension. */
static const char *name_table(struct arena *arena, const char *url)
{
    const char *name = "items";

    for (const char *at = url_path(url); *at == '/'; at += 1 + strcspn(at + 1, "/?#")) {
        const char *word =
            to_identifier(arena, (struct text){at + 1, strcspn(at + 1, "/?#.%")}, tolower);

        if (isalpha((unsigned char)at[1]) && !strpbrk(word, "0123456789") &&
            !text_starts(text_of(word), "sqlite_") &&
            !text_is_among(text_of(word), " api index json list all "))
            name = word;
    }
    return name;
}

/* The placeholder that stands for value from now on. One that was given as such stays. */
static const char *to_secret(struct probe *probe, const char *role, struct text value)
{
    const char *name = to_identifier(
        &probe->arena, text_of(arena_printf(&probe->arena, "%.30s %s", probe->draft.table, role)),
        toupper);

    if (value.length == 0 || text_contains(value, TEXT("{{")))
        return arena_copy(&probe->arena, value).data;
    secrets_set(probe->context.secrets, name, value);
    log_say(&probe->context.log, PAWL_LOG_INFO,
            "the %s is left out of the job. Before you run it: export %s=...", role, name);
    return arena_printf(&probe->arena, "{{secret.%s}}", name);
}

static struct text unescaped(struct arena *arena, struct text text)
{
    AUTO(buffer_done) struct buffer plain = {0};

    url_unescape(&plain, text);
    return arena_copy(arena, buffer_text(&plain));
}

/* Some services take their key as the user's name, with no password. */
static void read_userinfo(struct probe *probe, struct text userinfo)
{
    struct arena *arena = &probe->arena;
    struct value *auth = value_new(arena, VALUE_OBJECT);
    struct text name = {userinfo.data, strcspn(userinfo.data, ":@")};
    struct text rest = text_after(userinfo, MIN(name.length + 1, userinfo.length - 1));
    struct text password = unescaped(arena, (struct text){rest.data, rest.length - 1});

    name = unescaped(arena, name);
    draft_put(arena, auth, "type", "basic");
    draft_put(arena, auth, "username",
              password.length ? name.data : to_secret(probe, "user", name));
    draft_put(arena, auth, "password", to_secret(probe, "password", password));
    probe->draft.auth = auth;
}

static void read_url(struct probe *probe, const char *url)
{
    struct arena *arena = &probe->arena;
    struct text userinfo = url_userinfo(url);

    if (userinfo.length > 0)
        read_userinfo(probe, userinfo);
    probe->url = arena_printf(arena, "%.*s%s", (int)(userinfo.data - url), url,
                              userinfo.data + userinfo.length);

    struct query query = query_parse(arena, probe->url);

    for (struct pair *pair = query.first; pair; pair = pair->next) {
        size_t start = strcspn(arena_copy(arena, pair->text).data, "=") + 1;

        if (start < pair->text.length &&
            name_suggests_credential(text_of(pair->name), NAME_OF_PARAMETER))
            pair->text = text_of(arena_printf(
                arena, "%.*s%s", (int)start, pair->text.data,
                to_secret(probe, pair->name, unescaped(arena, text_after(pair->text, start)))));
    }
    probe->draft.url = query_text(&query).data;
}

static const char *header_template(struct probe *probe, struct text name, struct text value)
{
    const char *space = memchr(value.data, ' ', value.length);
    size_t scheme = space ? (size_t)(space + 1 - value.data) : 0;

    if (text_is_among(name, PLAIN_HEADERS) || name_ends_in(name, "version"))
        return arena_copy(&probe->arena, value).data;
    if (strcasecmp(name.data, "Authorization") != 0)
        return to_secret(probe, name.data, value);
    return arena_printf(&probe->arena, "%.*s%s", (int)scheme, value.data,
                        to_secret(probe, "token", text_trim(text_after(value, scheme))));
}

static bool read_headers(struct probe *probe, struct names given, struct error *err)
{
    struct value *headers = value_new(&probe->arena, VALUE_OBJECT);

    for (size_t i = 0; i < given.count; i++) {
        const char *colon = strchr(given.names[i], ':');

        if (!colon)
            return error_set(err, PAWL_USAGE, "--header takes \"Name: value\", with the colon");

        struct text name =
            arena_copy(&probe->arena,
                       text_trim((struct text){given.names[i], (size_t)(colon - given.names[i])}));

        draft_put(&probe->arena, headers, name.data,
                  header_template(probe, name, text_trim(text_of(colon + 1))));
    }
    probe->draft.headers = given.count > 0 ? headers : NULL;
    return true;
}

bool target_read(struct probe *probe, const struct init_options *options, struct error *err)
{
    AUTO(free_at) char *origin = url_origin(options->url);
    AUTO(free_at) char *escaped = url_resolve(NULL, text_of(options->url));
    const char *url = origin && strstr(options->url, "{{") ? options->url : escaped;

    if (!url || !strstr(options->url, "://"))
        return error_set(err, PAWL_USAGE,
                         "give a whole http or https URL, in quotes: pawl init "
                         "'https://example.org/items?limit=100'");
    probe->draft.table = options->table ? options->table : name_table(&probe->arena, url);
    read_url(probe, url);
    probe->draft.encoding = options->encoding;
    return read_headers(probe, options->headers, err);
}
