/* What is sent: URL, method, parameters, headers, body and credentials. */
#include "base/header.h"
#include "base/memory.h"
#include "base/url.h"
#include "job/sections.h"

#include <strings.h>

static bool has_scheme(const char *url)
{
    return text_starts(text_of(url + strcspn(url, ":/?#{")), "://");
}

bool url_is_absolute(const struct template *url)
{
    return has_scheme(template_source(url)->text.data);
}

static bool check_absolute_url(struct loader *loader, const struct value *value, const char *url)
{
    AUTO(free_at) char *resolved = strstr(url, "{{") ? NULL : url_resolve(NULL, text_of(url));

    if (strncasecmp(url, "http://", 7) != 0 && strncasecmp(url, "https://", 8) != 0)
        return loader_fail(loader, value, "must start with http:// or https://");
    return resolved || strstr(url, "{{") ||
           loader_fail(loader, value, "is not a valid URL; check its host and port");
}

bool check_url(struct loader *loader, const struct template *url, const char *base_url)
{
    const struct value *value = template_source(url);
    const struct reference *first = template_references(url);
    bool leads = first && text_starts(value->text, first->written);

    if (has_control_character(value->text))
        return loader_fail(loader, value, "a URL cannot hold a line break or control character");
    if (url_is_absolute(url))
        return check_absolute_url(loader, value, value->text.data);
    if (base_url || (leads && (first->alone || first->kind == PLACEHOLDER_ENV)))
        return true;
    if (leads)
        return loader_fail(loader, value,
                           "%s is escaped inside longer text, so it cannot give the host; make it "
                           "the whole URL, or set \"base_url\"",
                           first->written);
    return loader_fail(loader, value,
                       "must start with http:// or https://, or have a \"base_url\"");
}

bool read_base_url(struct loader *loader, const struct value *value, void *field)
{
    AUTO(buffer_done) struct buffer url = {0};
    const struct template *template = NULL;

    if (!read_text_template(loader, value, &template))
        return false;
    if (template_uses(template) & ~(unsigned)PLACEHOLDER_ENV)
        return loader_fail(loader, value,
                           "may hold no placeholder but {{env.NAME}}; put the others in \"url\"");
    if (!template_fill_url(template, &(struct bindings){0}, &url, loader->err))
        return loader_locate(loader, value);
    if (strpbrk(buffer_string(&url), "?#"))
        return loader_fail(loader, value, "cannot have a query or a #; use \"params\"");
    *(const char **)field = arena_copy(loader->arena, buffer_text(&url)).data;
    return check_absolute_url(loader, value, buffer_string(&url));
}

static bool read_method(struct loader *loader, const struct value *value, void *field)
{
    static const char *const methods[] = {"GET", "POST", "PUT", "PATCH", "DELETE", "QUERY", NULL};
    int index = 0;

    if (!read_choice(loader, value, methods, &index))
        return false;
    *(const char **)field = methods[index];
    return true;
}

/* A member that is null is left out. */
static bool read_pairs(struct loader *loader, const struct value *value, void *field)
{
    struct value *pairs = value_new(loader->arena, VALUE_OBJECT);

    if (value->type != VALUE_OBJECT)
        return loader_fail(loader, value, "must be an object, as in {\"name\": \"value\"}");
    VALUE_FOR_EACH(member, value) {
        if (strstr(member->name.data, "{{"))
            return loader_fail(loader, member, "only values are filled in, not names");
        if (member->type != VALUE_NULL)
            value_put(loader->arena, pairs, NULL, member);
    }
    return read_template(loader, pairs, field);
}

static bool check_header(struct loader *loader, const struct value *header)
{
    if (!header_name_is_valid(header->name))
        return loader_fail(loader, header,
                           "a header's name cannot hold a space, colon, control character or the "
                           "like; write {\"Name\": \"value\"}");
    if (value_is_container(header) || has_control_character(header->text))
        return loader_fail(loader, header, "must be one line of text");
    for (const struct value *later = header->next; later; later = later->next) {
        if (strcasecmp(header->name.data, later->name.data) == 0)
            return loader_fail(loader, later, "given twice, also as \"%s\"; keep one",
                               header->name.data);
    }
    return true;
}

static bool read_headers(struct loader *loader, const struct value *value, void *field)
{
    if (!read_pairs(loader, value, field))
        return false;
    VALUE_FOR_EACH(header, value) {
        if (!check_header(loader, header))
            return false;
    }
    return true;
}

static bool read_idempotent(struct loader *loader, const struct value *value, void *field)
{
    static const char *const choices[] = {"false", "true", "key", NULL};

    return read_choice(loader, value, choices, field);
}

#define REQUEST(member) offsetof(struct request_spec, member)

const struct setting request_settings[] = {
    {"url", REQUEST(url), .read = read_text_template},
    {"method", REQUEST(method), .read = read_method},
    {"params", REQUEST(params), .read = read_pairs},
    {"headers", REQUEST(headers), .read = read_headers},
    {"body", REQUEST(body), .read = read_template},
    {"form", REQUEST(form), .read = read_pairs},
    {"idempotent", REQUEST(idempotent), .read = read_idempotent},
    {0},
};

bool finish_request(struct loader *loader, const struct value *object, struct request_spec *request)
{
    if (!request->url)
        return loader_fail(loader, object, "needs \"url\"");
    if (request->body && request->form)
        return loader_fail(
            loader, object,
            "has both \"body\" and \"form\"; keep one (null switches off a default)");
    if (!request->method)
        request->method = request->body || request->form ? "POST" : "GET";
    if (!setting_given(object, "idempotent") &&
        (strcmp(request->method, "GET") == 0 || strcmp(request->method, "QUERY") == 0))
        request->idempotent = IDEMPOTENT_YES;
    return true;
}

/* Logging in twice does no harm, so it is retried unless the job says otherwise. */
static bool read_login_request(struct loader *loader, const struct value *value, void *field)
{
    struct request_spec *request = field;

    request->idempotent = IDEMPOTENT_YES;
    return read_object(loader, value, request_settings, request) &&
           finish_request(loader, value, request);
}

/* The reply to a login is JSON, whatever the table's format. */
static bool read_login_selector(struct loader *loader, const struct value *value, void *field)
{
    struct loader formatless = *loader;

    formatless.table = NULL;
    return read_selector(&formatless, value, field) &&
           ((*(const struct selector **)field)->kind != SELECTOR_XPATH ||
            loader_fail(loader, value, "must be a JSON path or header:NAME"));
}

static bool read_token(struct loader *loader, const struct value *value, void *field)
{
    struct auth *auth = field;

    return auth->type == AUTH_LOGIN ? read_login_selector(loader, value, &auth->login_token)
                                    : read_text_template(loader, value, &auth->token);
}

#define AUTH(member) offsetof(struct auth, member)

static const char *const auth_types[] = {"bearer", "basic", "oauth2", "login", NULL};

static const struct setting auth_settings[] = {
    {"type", AUTH(type), .choices = auth_types, .required = true},
    {"token", 0, .read = read_token, .only = FLAG(AUTH_BEARER) | FLAG(AUTH_LOGIN)},
    {"username", AUTH(username), read_text_template, .only = FLAG(AUTH_BASIC), .required = true},
    {"password", AUTH(password), read_text_template, .only = FLAG(AUTH_BASIC)},
    {"token_url", AUTH(token_url), read_text_template, .only = FLAG(AUTH_OAUTH2), .required = true},
    {"client_id", AUTH(client_id), read_text_template, .only = FLAG(AUTH_OAUTH2), .required = true},
    {"client_secret", AUTH(client_secret), read_text_template, .only = FLAG(AUTH_OAUTH2)},
    {"scope", AUTH(scope), read_text_template, .only = FLAG(AUTH_OAUTH2)},
    {"refresh_token", AUTH(refresh_token), read_text_template, .only = FLAG(AUTH_OAUTH2)},
    {"request", AUTH(request), read_login_request, .only = FLAG(AUTH_LOGIN), .required = true},
    {"expires_in", AUTH(login_expires_in), read_login_selector, .only = FLAG(AUTH_LOGIN)},
    {0},
};

bool read_auth(struct loader *loader, const struct value *value, void *field)
{
    struct auth *auth = ARENA_NEW(loader->arena, struct auth, 1);

    *(const struct auth **)field = auth;
    if (!read_typed_object(loader, value, auth_settings, auth))
        return false;
    if (auth->type == AUTH_BEARER && !auth->token)
        return loader_fail(loader, value, "needs \"token\", such as \"{{secret.API_TOKEN}}\"");
    return auth->type != AUTH_BASIC || auth->password ||
           read_template(loader, value_new(loader->arena, VALUE_STRING), &auth->password);
}

const struct template *auth_url(const struct auth *auth)
{
    if (!auth)
        return NULL;
    return auth->type == AUTH_LOGIN ? auth->request.url : auth->token_url;
}
