#include "net/auth/token_request.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/url.h"
#include "net/auth/token_file.h"
#include "net/throttle/wait_hints.h"
#include "secret/conceal.h"

#include <inttypes.h>
#include <unistr.h>

struct client {
    struct text id, secret, scope, refresh_token; /* empty where not given */
};

static bool fill_text(struct grant *grant, const struct template *template, struct text *text,
                      struct error *err)
{
    return draft_fill_text(template, &grant->bindings, &grant->arena, text, err);
}

/* The key covers the job's own refresh token, so that giving the job a new one starts afresh. */
static bool choose_refresh_token(struct grant *grant, struct client *client, struct error *err)
{
    uint64_t key = text_hash(client->refresh_token, text_hash(client->id, 0));

    conceal_register(grant->bindings.secrets, "auth.refresh_token", client->refresh_token);
    grant->refresh_key = arena_printf(&grant->arena, "%016" PRIx64, key);
    if (grant->token_file && !token_file_load(grant->token_file, grant->refresh_key, &grant->arena,
                                              &grant->refresh_token, err))
        return false;
    if (grant->refresh_token.length > 0)
        client->refresh_token = grant->refresh_token;
    conceal_register(grant->bindings.secrets, "refresh_token", client->refresh_token);
    return true;
}

static void put_given(struct arena *arena, struct value *form, const char *name, struct text text)
{
    if (text.length > 0)
        value_put(arena, form, name, value_string(arena, text));
}

static void add_client_header(struct grant *grant, const struct client *client, struct draft *draft,
                              struct arena *arena)
{
    AUTO(buffer_done) struct buffer id = {0};
    AUTO(buffer_done) struct buffer secret = {0};

    /* RFC 6749, 2.3.1: the two are form-encoded first. */
    url_escape(&id, client->id);
    url_escape(&secret, client->secret);
    draft_add_header(draft, "Authorization",
                     conceal_basic(grant->bindings.secrets, "client", buffer_text(&id),
                                   buffer_text(&secret), arena),
                     arena);
}

static bool draft_oauth2(struct grant *grant, struct arena *arena, struct draft *draft,
                         struct error *err)
{
    const struct auth *auth = grant->auth;
    struct value *form = value_new(arena, VALUE_OBJECT);
    struct client client;

    if (!fill_text(grant, auth->client_id, &client.id, err) ||
        !fill_text(grant, auth->client_secret, &client.secret, err) ||
        !fill_text(grant, auth->scope, &client.scope, err) ||
        !fill_text(grant, auth->refresh_token, &client.refresh_token, err))
        return false;

    bool refreshing = client.refresh_token.length > 0;

    if (refreshing && !choose_refresh_token(grant, &client, err))
        return false;
    conceal_register(grant->bindings.secrets, "auth.client_secret", client.secret);
    grant->has_client_secret = client.secret.length > 0;
    put_given(arena, form, "grant_type",
              text_of(refreshing ? "refresh_token" : "client_credentials"));
    put_given(arena, form, "refresh_token", client.refresh_token);
    put_given(arena, form, "scope", client.scope);
    if (grant->has_client_secret && !grant->secret_in_form) {
        add_client_header(grant, &client, draft, arena);
    } else {
        put_given(arena, form, "client_id", client.id);
        put_given(arena, form, "client_secret", client.secret);
    }
    draft_set_form(draft, form, arena);
    return true;
}

bool grant_draft(struct grant *grant, struct site *site, struct arena *arena, struct draft *draft,
                 struct error *err)
{
    const struct auth *auth = grant->auth;
    const struct request_spec token_request = {.method = "POST", .url = auth->token_url};
    const struct request request = {.bindings = grant->bindings};
    bool is_login = auth->type == AUTH_LOGIN;

    if (!draft_build(is_login ? &auth->request : &token_request, &request, site, false, arena,
                     draft, err))
        return false;
    draft->secret_body = true;
    draft->accept = is_login ? "application/json, */*;q=0.8" : "application/json";
    return is_login || draft_oauth2(grant, arena, draft, err);
}

/* NULL unless it is JSON. */
static const struct value *parse_reply(struct grant *grant, struct response *response)
{
    struct text body = buffer_text(&response->body);
    struct error ignored;

    if (text_starts(body, "\xEF\xBB\xBF"))
        body = text_after(body, 3);
    if (u8_check((const uint8_t *)body.data, body.length))
        return NULL;
    return json_parse(&grant->arena, body, JSON_WHOLE, &ignored);
}

static struct text scalar_text(const struct value *value)
{
    bool usable = value_is(value, VALUE_STRING) || value_is(value, VALUE_NUMBER);

    return usable ? text_trim(value->text) : TEXT("");
}

static struct text select_text(struct grant *grant, const struct selector *selector,
                               const struct value *reply, struct response *response)
{
    if (selector && selector->kind == SELECTOR_HEADER) {
        const char *value = response_header(response, selector->expression);

        return text_of(value ? value : "");
    }
    return scalar_text(selector && reply ? selector_apply(selector, reply, &grant->arena) : NULL);
}

static bool keep_refresh_token(struct grant *grant, struct text token, struct error *err)
{
    if (token.length == 0 || text_equal(token, grant->refresh_token))
        return true;
    conceal_register(grant->bindings.secrets, "refresh_token", token);
    if (!grant->refresh_key)
        return true; /* client credentials can simply be shown again */
    grant->refresh_token = arena_copy(&grant->arena, token);
    return !grant->token_file || token_file_save(grant->token_file, grant->refresh_key, token, err);
}

bool grant_read(struct grant *grant, struct response *response, struct error *err)
{
    const struct auth *auth = grant->auth;
    const struct value *reply = parse_reply(grant, response);
    struct text token = scalar_text(value_member(reply, "access_token"));
    struct text expiry = scalar_text(value_member(reply, "expires_in"));
    const char *wanted = "access_token";

    if (auth->type == AUTH_LOGIN) {
        token = select_text(grant, auth->login_token, reply, response);
        expiry = select_text(grant, auth->login_expires_in, reply, response);
        wanted = auth->login_token ? auth->login_token->source : NULL;
    } else if (!keep_refresh_token(grant, scalar_text(value_member(reply, "refresh_token")), err)) {
        return false;
    }

    /* The body is not quoted: it may hold the token under another name. */
    if (wanted && token.length == 0)
        return error_set(err, PAWL_DENIED,
                         "the reply (HTTP %d%s) has no token at %s; check the credentials and the "
                         "settings in \"auth\"",
                         response->status, reply ? "" : ", not JSON", wanted);
    grant->token = arena_copy(&grant->arena, token);
    if (!hints_seconds_until(expiry, response, clock_wall(), &grant->lifetime))
        grant->lifetime = 0;
    return true;
}

bool grant_may_want_form(struct grant *grant, struct response *response)
{
    struct text error = scalar_text(value_member(parse_reply(grant, response), "error"));

    return grant->has_client_secret && !grant->secret_in_form &&
           (response->status == 400 || response->status == 401) &&
           !text_is(error, "invalid_grant") && !text_is(error, "invalid_scope");
}
