#include "net/browser/tab.h"

#include "base/body_limits.h"
#include "base/json.h"

#include <strings.h>

#define POLL_SECONDS 0.05
#define QUIET_SECONDS 0.5
#define DECLARATION_WINDOW 4096

/* Gives the page once wait_for has as many matches as at the last poll, so that a list is not
 * taken while it grows. */
static const char poll_script[] =
    "((selector, before, quiet, limit) => {"
    "  const url = document.URL;"
    "  if (document.readyState === 'loading') return {url};"
    "  const matches = selector === null ? 0 : document.querySelectorAll(selector).length;"
    "  const ready = selector === null ? quiet && document.readyState === 'complete'"
    "                                  : matches > 0 && matches === before;"
    "  if (!ready) return {url, matches};"
    "  document.querySelectorAll('noscript').forEach(each => each.remove());"
    "  const html = document.documentElement?.outerHTML ?? '';"
    "  return {url, matches, html: html.slice(0, limit + 1)};"
    "})";

#define tab_fail(tab, kind, status, ...) \
    (exchange_fail((tab)->exchange, kind, status, __VA_ARGS__), (tab)->exchange->done = true)

static const char *keep(struct tab *tab, const struct value *object, const char *name)
{
    return arena_copy(&tab->arena, text_of(devtools_string(object, name))).data;
}

void tab_open(struct tab *tab)
{
    tab->stage = TAB_MAKING_CONTEXT;
    tab->awaited = devtools_call(tab->relay.devtools, NULL, "Target.createBrowserContext", "{}");
}

void tab_close(struct tab *tab)
{
    if (tab->context)
        devtools_call(tab->relay.devtools, NULL, "Target.disposeBrowserContext",
                      "{\"browserContextId\":%s}", tab->context);
    relay_done(&tab->relay);
    arena_done(&tab->arena);
    *tab = (struct tab){0};
}

/* Takes the reply to one step of opening, and asks for the next. */
static int64_t go_on_opening(struct tab *tab, const struct value *result)
{
    struct devtools *devtools = tab->relay.devtools;

    switch (tab->stage++) {
    case TAB_MAKING_CONTEXT:
        tab->context = keep(tab, result, "browserContextId");
        devtools_call(devtools, NULL, "Browser.setDownloadBehavior",
                      "{\"behavior\":\"deny\",\"browserContextId\":%s}", tab->context);
        return devtools_call(devtools, NULL, "Target.createTarget",
                             "{\"url\":\"about:blank\",\"browserContextId\":%s}", tab->context);
    case TAB_MAKING_TARGET:
        tab->target = keep(tab, result, "targetId");
        return devtools_call(devtools, NULL, "Target.attachToTarget",
                             "{\"targetId\":%s,\"flatten\":true}", tab->target);
    case TAB_ATTACHING:
        tab->relay.session = keep(tab, result, "sessionId");
        devtools_call(devtools, tab->relay.session, "Page.enable", "{}");
        devtools_call(devtools, tab->relay.session, "Fetch.enable", "{}");
        return devtools_call(devtools, tab->relay.session, "Page.navigate", "{\"url\":%s}",
                             tab->relay.page->url);
    default:
        return 0;
    }
}

/* Left to itself, Chromium would guess the encoding of a page that declares none. */
static const char *content_type(struct tab *tab)
{
    struct response *response = &tab->exchange->response;
    const char *declared = response_header(response, "Content-Type");
    const char *parameter = declared ? strcasestr(declared, "charset=") : NULL;
    struct text start = text_head(buffer_text(&response->body), DECLARATION_WINDOW);

    if (tab->encoding)
        return arena_printf(&tab->arena, "text/html; charset=%s", tab->encoding);
    if (parameter)
        return arena_printf(&tab->arena, "text/html; %s", parameter);
    if (strcasestr(arena_copy(&tab->arena, start).data, "charset"))
        return "text/html";
    return "text/html; charset=utf-8";
}

static void take_event(struct tab *tab, const char *method, const struct value *params, double now)
{
    if (strcmp(method, "Fetch.requestPaused") == 0) {
        if (tab->page_given)
            relay_request(&tab->relay, params, tab->target);
        else
            relay_answer(&tab->relay, devtools_string(params, "requestId"),
                         &tab->exchange->response, content_type(tab));
        tab->page_given = true;
        tab->busy_at = now;
    } else if (strcmp(method, "Page.javascriptDialogOpening") == 0) {
        devtools_call(tab->relay.devtools, tab->relay.session, "Page.handleJavaScriptDialog",
                      "{\"accept\":false}");
    } else if (strcmp(method, "Inspector.targetCrashed") == 0) {
        tab_fail(tab, FAILURE_RESET, PAWL_UNAVAILABLE, "the page crashed in the browser");
    }
}

static void take_page(struct tab *tab, const char *url, struct text html)
{
    struct response *response = &tab->exchange->response;
    size_t limit = body_limit_held(tab->relay.page->transport->max_body);

    if (html.length > limit) {
        tab_fail(tab, 0, PAWL_BAD_DATA,
                 "the rendered page is over the limit of %zu bytes (max_body)", limit);
        return;
    }
    buffer_truncate(&response->body, 0);
    buffer_add(&response->body, html);
    response->url = arena_copy(&response->arena, text_of(url)).data;
    response->encoding = "UTF-8";
    response->framed = true;
    tab->exchange->done = true;
}

static void take_poll(struct tab *tab, const struct value *result)
{
    const struct value *state = value_member(value_member(result, "result"), "value");
    const struct value *html = value_member(state, "html");
    const char *url = devtools_string(state, "url");
    const struct value *thrown =
        value_member(value_member(result, "exceptionDetails"), "exception");
    const struct error *trouble = &tab->relay.trouble;
    const char *wait_for = tab->relay.page->transport->render->wait_for;

    if (strstr(devtools_string(thrown, "description"), "not a valid selector"))
        tab_fail(tab, 0, PAWL_BAD_CONFIG, "render.wait_for is not a valid CSS selector: %s",
                 wait_for);
    else if (*url && !text_starts(text_of(url), "http"))
        tab_fail(tab, tab->relay.trouble_kind, PAWL_UNAVAILABLE,
                 "a script sent the browser to a page that it cannot load%s%s",
                 trouble->status ? ": " : "", trouble->message);
    else if (html && !wait_for && tab->relay.trouble_kind) /* nothing shows that it is whole */
        tab_fail(tab, tab->relay.trouble_kind, PAWL_UNAVAILABLE,
                 "one of the page's requests failed (%s), and there is no render.wait_for",
                 trouble->message);
    else if (html)
        take_page(tab, url, html->text);
    else if (value_to_integer(value_member(state, "matches"), &tab->matches))
        tab->stage = TAB_WAITING;
}

void tab_receive(struct tab *tab, const struct value *message, double now)
{
    const struct value *result = value_member(message, "result");
    int64_t id = 0;

    if (!value_to_integer(value_member(message, "id"), &id)) {
        if (tab->relay.session &&
            strcmp(devtools_string(message, "sessionId"), tab->relay.session) == 0)
            take_event(tab, devtools_string(message, "method"), value_member(message, "params"),
                       now);
        return;
    }
    if (id != tab->awaited)
        return;

    const char *problem = result ? devtools_string(result, "errorText")
                                 : devtools_string(value_member(message, "error"), "message");

    /* A poll fails when the page moves on under it, and the next one will not. */
    tab->awaited = 0;
    tab->poll_at = now + POLL_SECONDS;
    if (tab->stage >= TAB_LOADING)
        take_poll(tab, result);
    else if (*problem)
        tab_fail(tab, 0, PAWL_UNAVAILABLE, "the browser cannot open the page: %s", problem);
    else
        tab->awaited = go_on_opening(tab, result);
}

static void poll_page(struct tab *tab, double now)
{
    AUTO(buffer_done) struct buffer call = {0};
    const struct transport *transport = tab->relay.page->transport;

    buffer_printf(&call, "%s(", poll_script);
    if (transport->render->wait_for)
        json_write_string(&call, text_of(transport->render->wait_for));
    else
        buffer_add_string(&call, "null");
    buffer_printf(&call, ",%lld,%d,%zu)", (long long)tab->matches,
                  now - tab->busy_at >= QUIET_SECONDS, body_limit_held(transport->max_body));
    tab->awaited = devtools_call(tab->relay.devtools, tab->relay.session, "Runtime.evaluate",
                                 "{\"expression\":%s,\"returnByValue\":true}", call.data);
}

void tab_work(struct tab *tab, double now)
{
    if (tab->stage == TAB_CLOSED)
        return;
    if (!relay_idle(&tab->relay))
        tab->busy_at = now;
    relay_work(&tab->relay);
    tab->exchange->wait = tab->relay.wait;
    if (tab->relay.count > RELAY_MAX_REQUESTS)
        tab_fail(tab, 0, PAWL_BAD_DATA, "the page made more than the limit of %d requests",
                 RELAY_MAX_REQUESTS);
    else if (tab->stage >= TAB_LOADING && !tab->awaited && now >= tab->poll_at)
        poll_page(tab, now);
}
