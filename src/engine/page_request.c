#include "engine/page_request.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/memory.h"
#include "engine/paging.h"
#include "net/throttle/wait_hints.h"

static bool has_data(const struct response *response)
{
    return response->status / 100 == 2 && response->status != 204;
}

static const struct value *root_member(struct flight *flight, const char *name)
{
    const struct step step = {.kind = STEP_NAME, .name = text_of(name)};

    return document_select(flight->document, &(struct selector){
                                                 .kind = SELECTOR_PATH,
                                                 .source = name,
                                                 .steps = &step,
                                                 .step_count = 1,
                                             });
}

static bool asks_graphql(const struct table *table)
{
    return value_member(template_source(table->request.body), "query") != NULL;
}

/* NULL if the reply has none. Where the reply is itself the record, "errors" may be a field. */
static const struct value *graphql_errors(struct flight *flight)
{
    const struct table *table = flight->context->table;

    if (table->decoding.format != FORMAT_JSON ||
        (table->decoding.records->step_count == 0 && !asks_graphql(table)))
        return NULL;

    const struct value *errors = root_member(flight, "errors");
    struct json_children list = json_children(errors);

    if (!value_is(errors, VALUE_ARRAY) || !json_next(&list, &flight->arena, 0))
        return NULL;
    return asks_graphql(table) || root_member(flight, "data") ? errors : NULL;
}

/* What a body that does not parse lacks says nothing, so it must not end a walk. */
static const struct rule *find_rule(struct flight *flight, const struct response *response)
{
    const struct table *table = flight->context->table;
    struct error unused;

    for (size_t i = 0; i < table->rule_count; i++) {
        const struct rule *rule = &table->rules[i];
        bool reads_body = rule->when.path && rule->when.path->kind != SELECTOR_HEADER;

        if (document_holds(flight->document, &rule->when) &&
            !(reads_body && rule->then == ACTION_END && has_data(response) &&
              !document_check(flight->document, &unused)))
            return rule;
    }
    return NULL;
}

static double rule_wait(struct flight *flight, const struct rule *rule, struct response *response)
{
    const struct value *given =
        rule->wait_at ? document_select(flight->document, rule->wait_at) : NULL;
    double seconds = 0;

    return given && hints_seconds_until(given->text, response, clock_wall(), &seconds) ? seconds
                                                                                       : rule->wait;
}

static bool closes_itself(enum format format)
{
    return format == FORMAT_JSON || format == FORMAT_XML;
}

static struct verdict judge(void *context, struct response *response)
{
    struct flight *flight = context;
    const struct decoding *decoding = &flight->context->table->decoding;
    const struct verdict truncated = {VERDICT_TRUNCATED, -1, "the body was cut short"};

    document_free_at(&flight->document);
    flight->document = document_open(decoding, response);
    flight->rule = NULL;

    bool unproven =
        has_data(response) && !response->framed && !document_proves_whole(flight->document);

    if (unproven && closes_itself(decoding->format))
        return truncated;

    const struct rule *rule = flight->rule = find_rule(flight, response);

    if (!rule && unproven && decoding->format == FORMAT_HTML)
        return truncated;
    if (!rule && response->status == 202 &&
        flight->context->table->request.idempotent != IDEMPOTENT_NO)
        return (struct verdict){VERDICT_RETRY, -1, "status 202 says that the data is not ready"};
    if (!rule)
        return (struct verdict){has_data(response) && graphql_errors(flight) ? VERDICT_THROTTLED
                                                                             : VERDICT_DEFAULT,
                                -1, NULL};
    if (rule->then == ACTION_RETRY || rule->then == ACTION_REAUTH)
        return (struct verdict){rule->then == ACTION_RETRY ? VERDICT_RETRY : VERDICT_REAUTH,
                                rule_wait(flight, rule, response),
                                arena_printf(&flight->arena, "status %d matched the rule %s",
                                             response->status, rule->when.source)};
    return (struct verdict){VERDICT_DELIVER, -1, NULL};
}

static bool find_cursor(struct flight *flight, struct place place, struct error *err)
{
    const struct paging *paging = &flight->context->table->paging;
    struct bindings *bindings = &flight->bindings;

    if (paging_is_counted(paging)) {
        bindings->cursor = value_integer(&flight->arena, place.position);
        return true;
    }
    if (!place.cursor)
        return template_fill(paging->start, bindings, &flight->arena, &bindings->cursor, err);
    bindings->cursor = json_parse(&flight->arena, arena_copy(&flight->arena, text_of(place.cursor)),
                                  JSON_WHOLE, err);
    return bindings->cursor != NULL;
}

static const char *validator(const struct value *validators, const char *name)
{
    const struct value *value = value_member(validators, name);

    return value ? value->text.data : NULL;
}

static struct request build_request(struct flight *flight, struct place place)
{
    const struct paging *paging = &flight->context->table->paging;
    const struct value *cursor = flight->bindings.cursor;
    struct request request = {
        .table = flight->context->table,
        .bindings = flight->bindings,
        .keep = place.cursor ? paging->keep : NULL,
        .sealed_cursor = place.cursor && paging->type == PAGING_CURSOR,
        .etag = validator(place.validators, "etag"),
        .last_modified = validator(place.validators, "last_modified"),
        .single_use = place.single_use,
        .judge = judge,
        .context = flight,
    };

    if (cursor && paging->type == PAGING_LINK) {
        request.link = cursor->text.data;
    } else if (paging->spread && value_is(cursor, VALUE_OBJECT)) {
        request.extra_params = cursor;
    } else if (cursor && paging->param) {
        struct value *params = value_new(&flight->arena, VALUE_OBJECT);

        value_put(&flight->arena, params, paging->param, cursor);
        request.extra_params = params;
    }
    return request;
}

struct flight *flight_start(struct context *context, struct walk *walk,
                            const struct bindings *bindings, struct place place, struct error *err)
{
    AUTO(flight_free_at) struct flight *flight = memory_zeroed(sizeof(*flight));

    flight->context = context;
    flight->walk = walk;
    flight->position = place.position;
    flight->bindings = *bindings;
    if (!find_cursor(flight, place, err))
        return NULL;

    struct request *request = ARENA_NEW(&flight->arena, struct request, 1);

    *request = build_request(flight, place);
    flight->fetch = net_fetch(context->net, request);
    return TAKE(flight);
}

void flight_free(struct flight *flight)
{
    document_free_at(&flight->document);
    if (flight->fetch)
        fetch_free(flight->fetch);
    arena_done(&flight->arena);
    free(flight);
}

const char *flight_excerpt(struct flight *flight)
{
    const struct response *response = fetch_result(flight->fetch)->response;

    return context_excerpt(flight->context, buffer_text(&response->body), &flight->arena);
}

bool flight_check_reply(struct flight *flight, struct error *err)
{
    struct response *response = fetch_result(flight->fetch)->response;
    const char *type = response_header(response, "Content-Type");

    if (flight_ruled(flight, ACTION_FAIL))
        return error_set(err, PAWL_REFUSED, "status %d matched the \"fail\" rule %s. The reply: %s",
                         response->status, flight->rule->when.source, flight_excerpt(flight));
    if (!document_check(flight->document, err))
        return error_set(err, err->status, "%s%s. The reply (%s): %s", err->message,
                         strchr(err->message, ';') ? "" : "; check \"url\" and \"format\"",
                         type ? type : "no Content-Type", flight_excerpt(flight));
    if (flight_ruled(flight, ACTION_ACCEPT) || !has_data(response))
        return true;

    const struct value *errors = graphql_errors(flight);

    if (errors)
        return error_set(
            err, PAWL_REFUSED,
            "the reply has errors: %s. To retry or accept such replies, add to \"rules\"",
            context_excerpt(flight->context, json_print(&flight->arena, errors), &flight->arena));
    if (!response->framed && !document_proves_whole(flight->document) &&
        !flight->context->table->paging.total)
        return error_set(err, PAWL_BAD_DATA,
                         "the server gave no length, so nothing shows that the body is whole. Set "
                         "paginate.total, or take it on trust with the rule "
                         "{\"when\": {\"status\": 200}, \"then\": \"accept\"}");
    return true;
}
