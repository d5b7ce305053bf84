/* The errors that a reply reports beside its records, although its status says that all is well. */
#include "decode/xml_envelope.h"

/* In the form that text_is_among takes. */
static const char ERROR_NAMES[] = " error errors err errormessage errormessages errormsg errmsg"
                                  " errorcode errcode errordescription exception fault ";
static const char NO_ERROR_WORDS[] = " ok none null success noerror ";

static bool reports_error(const struct value *member)
{
    static const struct condition has_substance = {.test = TEST_TRUTH};

    return text_is_among(member->name, ERROR_NAMES) && condition_holds(&has_substance, 0, member) &&
           !(member->type == VALUE_STRING && text_is_among(member->text, NO_ERROR_WORDS));
}

/* Whether the path to the records starts with this member of the root. */
static bool leads_to_records(const struct selector *records, const struct value *member)
{
    if (records->step_count == 0 || records->steps[0].kind == STEP_ALL)
        return true;
    return (records->steps[0].kind == STEP_NAME &&
            text_equal(records->steps[0].name, member->name)) ||
           (records->dotted && leads_to_records(records->dotted, member));
}

const struct value *document_error_member(struct document *document)
{
    if (!document->opened || document_is_declared_empty(document))
        return NULL;

    bool is_json = document->decoder == &json_decoder;
    const struct value *root = is_json ? document->root : NULL;

    if (document->decoder == &xml_decoder)
        root = xml_envelope(document).root;

    struct json_children members = json_children(value_is(root, VALUE_OBJECT) ? root : NULL);

    for (const struct value *member; (member = json_next(&members, &document->arena, 0));) {
        if (reports_error(member) &&
            !(is_json && leads_to_records(selector_outline(document->decoding->records), member)))
            return member;
    }
    return NULL;
}

const struct value *document_graphql_errors(struct document *document, bool sent_query)
{
    /* Where the reply is itself the record, "errors" may be one of its fields. */
    if (document->decoding->format != FORMAT_JSON || !response_has_data(document->response) ||
        (selector_is_whole(document->decoding->records) && !sent_query))
        return NULL;

    const struct value *errors = document_pick(document, "errors");
    struct json_children list = json_children(errors);

    if (!value_is(errors, VALUE_ARRAY) || !json_next(&list, &document->arena, 0))
        return NULL;
    return sent_query || document_pick(document, "data") ? errors : NULL;
}
