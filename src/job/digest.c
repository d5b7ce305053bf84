#include "job/digest.h"

#include "expr/template.h"

#include <stdlib.h>

uint64_t digest_mix(uint64_t digest, uint64_t more)
{
    return text_hash(TEXT("+"), text_hash(TEXT("."), digest) ^ more);
}

uint64_t digest_string(uint64_t digest, const char *string)
{
    return string ? text_hash(text_of(string), digest) : digest_mix(digest, 0);
}

uint64_t digest_member(struct text name, uint64_t value)
{
    return digest_mix(text_hash(name, 0), value);
}

uint64_t digest_literal(const struct value *value)
{
    uint64_t digest = value ? text_hash(value->text, value->type) : 0;

    VALUE_FOR_EACH(child, value) {
        if (value->type == VALUE_ARRAY)
            digest = digest_mix(digest, digest_literal(child));
        else
            digest += digest_member(child->name, digest_literal(child));
    }
    return digest;
}

uint64_t digest_template_text(struct text text, const struct digest_ignores *ignores)
{
    AUTO(arena_done) struct arena arena = {0};
    struct error ignored;
    const struct value *string = value_string(&arena, text);
    const struct template *template = template_compile(&arena, string, &ignored);
    unsigned left_out = PLACEHOLDER_SECRET | (ignores->token ? PLACEHOLDER_TOKEN : 0);
    const char *rest = string->text.data;
    uint64_t digest = 0;

    for (const struct reference *each = template_references(template); each; each = each->next) {
        const char *at = strstr(rest, each->written);

        if (!at)
            break;
        digest = text_hash((struct text){rest, (size_t)(at - rest)}, digest);
        if (!(each->kind & left_out))
            digest = digest_string(digest, each->written);
        if (each->kind == PLACEHOLDER_ENV)
            digest = digest_string(digest, getenv(each->name));
        rest = at + strlen(each->written);
    }
    return text_hash(text_after(string->text, (size_t)(rest - string->text.data)), digest);
}

static uint64_t digest_member_in_any_case(struct text name, uint64_t value)
{
    uint64_t digest = 0;

    /* The bit of the space is the one that makes an ASCII letter lower case. */
    for (size_t i = 0; i < name.length; i++)
        digest = digest_mix(digest, (unsigned char)(name.data[i] | ' '));
    return digest_mix(digest, value);
}

uint64_t digest_template(const struct value *value, const struct digest_ignores *ignores)
{
    uint64_t digest = 0;

    if (value && !value_is_container(value))
        return digest_mix(digest_template_text(value->text, ignores), value->type);
    VALUE_FOR_EACH(child, value) {
        uint64_t inner = digest_template(child, ignores);

        if (value->type == VALUE_ARRAY)
            digest = digest_mix(digest, inner);
        else if (value_is_container(child) || !ignores->member ||
                 !ignores->member(child->name, child->text))
            digest += ignores->letter_case ? digest_member_in_any_case(child->name, inner)
                                           : digest_member(child->name, inner);
    }
    return digest;
}
