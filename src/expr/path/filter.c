/* Deciding a filter. Here NULL is what the RFC calls Nothing. */
#include "base/clock.h"
#include "base/number.h"
#include "expr/path/search.h"

#include <unistr.h>

enum { WORK_PER_SECOND = 20000000, BYTES_PER_WORK = 32 /* of text that is compared */ };

/* What a path in a filter found. */
struct answer {
    struct taker taker;
    int64_t count, enough;
    const struct value *first;
    struct arena *arena;
};

struct root_answer {
    const struct query *query;
    struct answer answer;
    struct root_answer *older;
};

static bool take_for_answer(struct taker *taker, const struct path_node *node)
{
    struct answer *answer = (struct answer *)taker;

    if (answer->count++ == 0)
        answer->first = search_keep(answer->arena, node->value);
    return answer->count < answer->enough;
}

/* Stops once it has counted enough matches. */
static struct answer ask(struct search *search, const struct query *query,
                         const struct value *current, int64_t enough, struct arena *arena)
{
    struct answer answer = {{.take = take_for_answer}, .enough = enough, .arena = arena};

    if (!query->from_root) {
        search_walk(search, query->segments, &(struct path_node){current, NULL, -1}, &answer.taker);
        return answer;
    }

    /* It is the same for every value that the filter is tried on. */
    for (const struct root_answer *known = search->root_answers; known; known = known->older) {
        if (known->query == query)
            return known->answer;
    }
    answer.arena = &search->arena;
    search_walk(search, query->segments, &(struct path_node){search->root, NULL, -1},
                &answer.taker);

    struct root_answer *known = ARENA_NEW(&search->arena, struct root_answer, 1);

    *known = (struct root_answer){query, answer, search->root_answers};
    search->root_answers = known;
    return answer;
}

static bool spend_on_text(struct search *search, struct text text)
{
    return search_spend(search, 1 + (int64_t)text.length / BYTES_PER_WORK);
}

static const struct value *length_of(struct search *search, const struct value *value,
                                     struct arena *arena)
{
    if (value_is_container(value) && search_spend_on(search, value))
        return value_integer(arena, path_count_children(value));
    if (!value_is(value, VALUE_STRING) || !search_spend(search, (int64_t)value->text.length / 4))
        return NULL;
    return value_integer(
        arena, (int64_t)u8_mbsnlen((const uint8_t *)value->text.data, value->text.length));
}

static const struct value *value_of(struct search *search, const struct term *term,
                                    const struct value *current, struct arena *arena)
{
    struct answer answer;

    switch (term->kind) {
    case TERM_QUERY:
        return ask(search, &term->query, current, 1, arena).first;
    case TERM_LENGTH:
        return length_of(search, value_of(search, term->operands, current, arena), arena);
    case TERM_COUNT:
        answer = ask(search, &term->operands->query, current, INT64_MAX, arena);
        return value_integer(arena, answer.count);
    case TERM_VALUE:
        answer = ask(search, &term->operands->query, current, 2, arena);
        return answer.count == 1 ? answer.first : NULL;
    default:
        return term->literal;
    }
}

static bool equal(struct search *search, const struct value *a, const struct value *b);

static bool arrays_equal(struct search *search, const struct value *a, const struct value *b)
{
    AUTO(arena_done) struct arena scratch = {0};
    struct json_children of_a = json_children(a);
    struct json_children of_b = json_children(b);

    for (;; arena_clear(&scratch)) {
        const struct value *element = json_next(&of_a, &scratch, 0);

        if (!equal(search, element, json_next(&of_b, &scratch, 0)))
            return false;
        if (!element)
            return true;
    }
}

/* Whether b has each of a's names and, if deeply, under each the same value. */
static bool covers(struct search *search, const struct value *a, const struct value *b, bool deeply)
{
    AUTO(arena_done) struct arena scratch = {0};
    struct json_children members = json_children(a);

    for (const struct value *member; (member = json_next(&members, &scratch, 0));) {
        struct step step = {.kind = STEP_NAME, .name = member->name};
        const struct value *other = path_step(b, &step, &scratch);

        /* Of two members with one name, the last counts. */
        if (!other || !search_spend_on(search, a) || !search_spend_on(search, b) ||
            (deeply && !equal(search, path_step(a, &step, &scratch), other)))
            return false;
        arena_clear(&scratch);
    }
    return true;
}

static bool equal(struct search *search, const struct value *a, const struct value *b)
{
    if (!a || !b || a->type != b->type)
        return !a && !b;
    if (value_is_container(a) && (!search_spend_on(search, a) || !search_spend_on(search, b)))
        return false;
    if (a->type == VALUE_ARRAY)
        return arrays_equal(search, a, b);
    if (a->type == VALUE_OBJECT)
        return covers(search, b, a, false) && covers(search, a, b, true);
    if (!spend_on_text(search, a->text) || !spend_on_text(search, b->text))
        return false;
    return a->type == VALUE_NUMBER ? number_compare(a->text, b->text) == 0
                                   : text_equal(a->text, b->text);
}

static bool less(struct search *search, const struct value *a, const struct value *b)
{
    if (!a || !b || !spend_on_text(search, a->text) || !spend_on_text(search, b->text))
        return false;
    if (a->type == VALUE_NUMBER && b->type == VALUE_NUMBER)
        return number_compare(a->text, b->text) < 0;
    return a->type == VALUE_STRING && b->type == VALUE_STRING &&
           u8_cmp2((const uint8_t *)a->text.data, a->text.length, (const uint8_t *)b->text.data,
                   b->text.length) < 0;
}

/* What a pattern costs cannot be counted, so it is timed. */
static bool matches(struct search *search, const struct term *call, const struct value *subject,
                    const struct value *pattern, struct arena *arena)
{
    if (!subject || !pattern || subject->type != VALUE_STRING || pattern->type != VALUE_STRING ||
        search->failed)
        return false;

    double start = clock_thread();
    const struct regex *regex =
        call->operands->next->literal
            ? call->regex
            : iregexp_compile(arena, pattern->text, call->kind == TERM_MATCH);
    struct text found = {0};

    search->failed = regex && !regex_find(regex, subject->text, &found, search->err);
    return search_spend(search, (int64_t)((clock_thread() - start) * WORK_PER_SECOND)) &&
           found.data;
}

static bool compare(struct search *search, const struct term *term, const struct value *current)
{
    AUTO(arena_done) struct arena scratch = {0};
    const struct value *a = value_of(search, term->operands, current, &scratch);
    const struct value *b = value_of(search, term->operands->next, current, &scratch);

    switch (term->kind) {
    case TERM_EQUAL:
        return equal(search, a, b);
    case TERM_NOT_EQUAL:
        return !equal(search, a, b);
    case TERM_LESS_OR_EQUAL:
        return less(search, a, b) || equal(search, a, b);
    case TERM_GREATER_OR_EQUAL:
        return less(search, b, a) || equal(search, a, b);
    case TERM_LESS:
        return less(search, a, b);
    case TERM_GREATER:
        return less(search, b, a);
    default:
        return matches(search, term, a, b, &scratch);
    }
}

static bool exists(struct search *search, const struct query *query, const struct value *current)
{
    AUTO(arena_done) struct arena scratch = {0};

    return ask(search, query, current, 1, &scratch).count > 0;
}

bool filter_holds(struct search *search, const struct term *term, const struct value *current)
{
    bool decisive = term->kind == TERM_OR; /* the answer of one operand that settles it */

    if (!search_spend(search, 1))
        return false;
    if (term->kind == TERM_QUERY)
        return exists(search, &term->query, current);
    if (term->kind == TERM_NOT)
        return !filter_holds(search, term->operands, current);
    if (term->kind != TERM_OR && term->kind != TERM_AND)
        return compare(search, term, current);
    for (const struct term *operand = term->operands; operand; operand = operand->next) {
        if (filter_holds(search, operand, current) == decisive)
            return decisive;
    }
    return !decisive;
}
