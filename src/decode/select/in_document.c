/* Selectors that look in a whole response. */
#include "decode/select/select.h"
#include "expr/pick.h"

const struct value *select_fail(struct document *document, const struct error *problem)
{
    if (problem->status != PAWL_OK && document->failure.status == PAWL_OK)
        document->failure = *problem;
    return NULL;
}

bool select_is_untyped(const struct document *document)
{
    return document->decoder != &json_decoder && document->decoder != &jsonl_decoder;
}

/* What $ stands for, in a query. */
static const struct value *root_for(struct document *layer, const struct selector *query)
{
    static const struct selector whole = {.kind = SELECTOR_PATH, .source = "$"};

    if (layer->decoder == &jsonl_decoder && query->outline->steps[0].kind == STEP_NAME)
        return jsonl_last_line(layer);
    return layer->decoder->select(layer, &whole);
}

static const struct value *select_in_layer(struct document *layer, const struct selector *selector)
{
    const struct value *found = NULL;
    struct error problem;

    if (selector->kind != SELECTOR_QUERY)
        return layer->decoder->select(layer, selector);
    if (!query_apply(selector, root_for(layer, selector), &layer->arena, &found, &problem))
        return select_fail(layer, &problem);
    return found;
}

static const struct value *select_in_layers(struct document *document,
                                            const struct selector *selector)
{
    const struct value *found = NULL;
    struct document *layer = NULL;

    while (!found && (layer = unwrap_next_layer(document, selector->kind, layer))) {
        found = select_in_layer(layer, selector);
        select_fail(document, &layer->failure);
    }
    return found;
}

static const struct value *get_field(const struct field_source *source,
                                     const struct selector *field, struct arena *arena)
{
    (void)arena;
    return select_in_layers((struct document *)source->context, field);
}

static const struct value *select_by_sql(struct document *document, const struct selector *selector)
{
    const struct document *layer = unwrap_next_layer(document, SELECTOR_PATH, NULL);
    const struct value *found = NULL;
    struct error problem;

    if (!layer && selector->field_count > 0)
        return NULL;

    struct field_source source = {get_field, document, layer && select_is_untyped(layer)};

    if (!pick_by_sql(selector, &source, &document->arena, &found, &problem))
        return select_fail(document, &problem);
    return found;
}

static const struct value *select_text(struct document *document)
{
    struct text text = unwrap_outermost(document)->text;
    struct value *string = value_new(&document->arena, VALUE_STRING);

    string->text = text;
    return text.data ? string : NULL;
}

const struct value *select_in_document(struct document *document, const struct selector *selector)
{
    const struct value *found = NULL;
    struct error problem;

    selector = selector->kind == SELECTOR_RESPONSE ? selector_core(selector) : selector;
    switch (selector->kind) {
    case SELECTOR_PATH:
    case SELECTOR_QUERY:
    case SELECTOR_XPATH:
        return select_in_layers(document, selector);
    case SELECTOR_SQL:
        return select_by_sql(document, selector);
    case SELECTOR_TEXT:
        return select_text(document);
    default:
        if (!pick_in_response(selector, document->response, NULL, &document->arena, &found,
                              &problem))
            return select_fail(document, &problem);
        return found;
    }
}

const struct value *document_select(struct document *document, const struct selector *selector)
{
    return pick_lone_match(selector, select_in_document(document, selector));
}

const struct value *document_pick(struct document *document, const char *source)
{
    struct error unused;
    const struct selector *selector = selector_compile(&document->arena, source, &unused);

    return selector ? document_select(document, selector) : NULL;
}

bool document_holds(struct document *document, const struct condition *condition)
{
    int status = document->response->status;

    if (condition->statuses.count > 0 && !status_list_has(condition->statuses, status))
        return false;
    return condition_holds(condition, status,
                           condition->path ? select_in_document(document, condition->path) : NULL);
}
