/* "unwrap": each step takes a text out of the layers so far, and opens it as one more. */
#include "base/memory.h"
#include "decode/select/select.h"

static bool is_markup(const struct document *layer)
{
    return layer->decoder == &xml_decoder || layer->decoder == &html_decoder;
}

struct document *unwrap_next_layer(struct document *document, enum selector_kind kind,
                                   const struct document *after)
{
    if (!document->layers)
        return !after && document->opened ? document : NULL;

    /* A path can look in XML too, but only where there is nothing else. */
    bool wants_markup = true;

    for (size_t i = 0; i < document->layer_count; i++)
        wants_markup &= !document->layers[i]->opened || is_markup(document->layers[i]);
    wants_markup |= kind == SELECTOR_XPATH;
    for (size_t i = document->layer_count; i-- > 0;) {
        struct document *layer = document->layers[i];

        if (!after && layer->opened && is_markup(layer) == wants_markup)
            return layer;
        after = layer == after ? NULL : after;
    }
    return NULL;
}

static bool add_piece(const struct unwrap_step *step, const struct value *match,
                      struct buffer *pieces, size_t *count, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    struct text piece = json_plain(&arena, match);

    if (match->type == VALUE_NULL || (step->regex && !regex_find(step->regex, piece, &piece, err)))
        return match->type == VALUE_NULL;
    if (!piece.data)
        return true;
    if ((*count)++ > 0)
        buffer_add_char(pieces, step->decoding.format == FORMAT_JSON ? ',' : '\n');
    buffer_add(pieces, piece);
    return true;
}

/* Several matches give an array of JSON, or else one text with each on its own line. */
static bool take_text(struct document *document, const struct unwrap_step *step,
                      const struct value *found, struct text *text, struct error *err)
{
    AUTO(arena_done) struct arena arena = {0};
    AUTO(buffer_done) struct buffer pieces = {0};
    const struct selector *from = step->from ? selector_core(step->from) : NULL;
    bool is_json = step->decoding.format == FORMAT_JSON;
    bool several = value_is(found, VALUE_ARRAY) &&
                   (!is_json || step->regex || from->plural || from->kind == SELECTOR_XPATH);
    struct json_children matches = json_children(several ? found : NULL);
    size_t count = 0;

    buffer_add_char(&pieces, '[');
    for (const struct value *match = several ? json_next(&matches, &arena, 0) : found; match;
         match = json_next(&matches, &arena, 0)) {
        if (!add_piece(step, match, &pieces, &count, err))
            return false;
    }
    buffer_add_char(&pieces, ']');
    if (count == 0) {
        bool had_text = step->regex && found && found->type != VALUE_NULL;

        return error_set(
            err, PAWL_BAD_DATA,
            "\"%s\" (%s) matches nothing in the response, which may be an error, login "
            "or captcha page; if such a page means that there are no records, say so "
            "with \"empty\"",
            had_text ? "regex" : "from",
            had_text ? regex_source(step->regex)
            : from   ? step->from->source
                     : "");
    }
    *text = arena_copy(&document->arena, is_json && count > 1
                                             ? buffer_text(&pieces)
                                             : (struct text){pieces.data + 1, pieces.length - 2});
    return true;
}

/* Whether the step takes a text as it is, so that the layers so far need not have parsed. */
static bool takes_raw_text(const struct unwrap_step *step)
{
    enum selector_kind kind = step->from ? selector_core(step->from)->kind : SELECTOR_TEXT;

    return kind == SELECTOR_TEXT || kind == SELECTOR_HEADER || kind == SELECTOR_URL;
}

/* Opens the layer at index. Gives false with *absent set if there was nothing to open. */
static bool take_step(struct document *document, size_t index, const struct unwrap_step *step,
                      bool *absent, struct error *err)
{
    struct document *before = document->layers[index - 1];
    struct document *layer = document->layers[index];

    /* The selector's failures land here, apart from those of the layers. */
    struct document view = {
        .response = document->response, .layers = document->layers, .layer_count = index};
    struct value whole = {VALUE_STRING, .text = before->text};

    if (!before->opened && (!before->text.data || !takes_raw_text(step)))
        return document_check(before, err);

    const struct value *found = step->from ? document_select(&view, step->from) : &whole;
    bool taken = document_check(&view, err) && take_text(layer, step, found, &layer->text, err);

    arena_done(&view.arena);
    *absent = view.failure.status == PAWL_OK && text_trim(layer->text).length == 0;
    before->failure.status = PAWL_OK;
    if (taken)
        document_parse(layer, layer->decoding->format);
    return taken || error_wrap(err, "\"unwrap\"");
}

struct document *unwrap_open(const struct decoding *decoding, struct response *response,
                             struct part_place part)
{
    const struct unwrap *unwrap = decoding->unwrap;
    size_t count = unwrap->step_count + 1;
    struct document **layers = memory_zeroed(count * sizeof(struct document *));
    struct error problem = {0};
    bool absent = false;
    size_t index = 1;

    for (size_t i = 0; i < count; i++) {
        const struct decoding *own = i > 0 ? &unwrap->steps[i - 1].decoding : &unwrap->body;

        layers[i] = document_new(i == unwrap->records_layer ? decoding : own, response);
    }

    struct document *document = layers[unwrap->records_layer];

    document->layers = layers;
    document->layer_count = count;
    document->part = layers[0]->part = part;
    if (response_has_no_content(response))
        return document;
    document_open_body(layers[0]);
    memmove(document->oddities, layers[0]->oddities, sizeof(document->oddities));
    while (index < count &&
           take_step(document, index, &unwrap->steps[index - 1], &absent, &problem))
        index++;
    if (index == count && !document_check(layers[count - 1], &problem))
        error_prepend(&problem, "in the text that \"unwrap\" gave");
    document->whole = layers[0]->whole || (!layers[0]->opened && layers[count - 1]->whole);
    document->failure.status = PAWL_OK;
    if (!absent || !document_is_declared_empty(document))
        select_fail(document, &problem);
    return document;
}

void unwrap_free_layers(struct document *document)
{
    for (size_t i = 0; i < document->layer_count; i++) {
        if (document->layers[i] != document)
            document_free(document->layers[i]);
    }
    free((void *)document->layers);
}
