#include "expr/regex.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "expr/work_limit.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    MATCH_LIMIT = 5000000, /* steps of backtracking from one starting point */
    STEPS_PER_BYTE = 4,    /* more for a long subject, which .*? takes in a step for each byte */
    HEAP_LIMIT_KIB = 128 * 1024,
    STARTS_BETWEEN_CHECKS = 16,
};

/* The match limit starts afresh at each starting point, so a long subject can still take hours. A
 * callout before the pattern looks at the clock. */
#define CALLOUT "(?C)"

DEFINE_AUTO(pcre2_match_data, pcre2_match_data_free)
DEFINE_AUTO(pcre2_match_context, pcre2_match_context_free)

struct regex {
    pcre2_code *code;
    const char *source;
    uint32_t groups;
};

static void free_code(void *code)
{
    pcre2_code_free(code);
}

/* The length of the options such as (*CRLF), which count only at the very start. */
static size_t leading_options(const char *pattern)
{
    size_t length = 0;

    while (strncmp(pattern + length, "(*", 2) == 0) {
        size_t end = length + 2;

        end += strspn(pattern + end, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_=0123456789");
        if (pattern[end] != ')')
            break;
        length = end + 1;
    }
    return length;
}

const struct regex *regex_compile(struct arena *arena, struct text pattern, struct error *err)
{
    AUTO(buffer_done) struct buffer watched = {0};
    struct regex *regex = ARENA_NEW(arena, struct regex, 1);
    PCRE2_UCHAR problem[256];
    PCRE2_SIZE offset = 0;
    int code = 0;

    regex->source = arena_copy(arena, pattern).data;

    size_t options = leading_options(regex->source);

    buffer_add(&watched, (struct text){pattern.data, options});
    buffer_add_string(&watched, CALLOUT);
    buffer_add(&watched, text_after(pattern, options));
    regex->code =
        pcre2_compile((PCRE2_SPTR)watched.data, watched.length,
                      PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C,
                      &code, &offset, NULL);
    if (!regex->code && code == PCRE2_ERROR_HEAP_FAILED)
        memory_exhausted();
    if (!regex->code) {
        pcre2_get_error_message(code, problem, sizeof(problem));
        error_format(err, PAWL_BAD_CONFIG, "cannot read the regular expression \"%s\": %s",
                     regex->source, (const char *)problem);
        return NULL;
    }
    arena_adopt(arena, regex->code, free_code);
    pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &regex->groups);
    /* Where the system forbids this, the pattern is interpreted. */
    pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
    return regex;
}

static int watch_clock(pcre2_callout_block *block, void *limit)
{
    (void)block;
    return work_is_over(limit, STARTS_BETWEEN_CHECKS) ? PCRE2_ERROR_MATCHLIMIT : 0;
}

static int match(const struct regex *regex, struct text subject, pcre2_match_data *data)
{
    AUTO(pcre2_match_context_free_at)
    pcre2_match_context *context = memory_check(pcre2_match_context_create(NULL));
    struct work_limit limit = {0};
    PCRE2_SPTR bytes = (PCRE2_SPTR)subject.data;

    pcre2_set_match_limit(context, MIN(MATCH_LIMIT + subject.length * STEPS_PER_BYTE, INT32_MAX));
    pcre2_set_heap_limit(context, HEAP_LIMIT_KIB);
    pcre2_set_callout(context, watch_clock, &limit);

    int result = pcre2_match(regex->code, bytes, subject.length, 0, 0, data, context);

    /* Compiled code has only a small stack, while the interpreter may use the heap. */
    if (result == PCRE2_ERROR_JIT_STACKLIMIT)
        result = pcre2_match(regex->code, bytes, subject.length, 0, PCRE2_NO_JIT, data, context);
    return result;
}

bool regex_find(const struct regex *regex, struct text subject, struct text *found,
                struct error *err)
{
    AUTO(pcre2_match_data_free_at)
    pcre2_match_data *data = memory_check(pcre2_match_data_create(regex->groups + 1, NULL));

    if (!subject.data)
        subject = TEXT("");

    int result = match(regex, subject, data);
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(data);

    *found = (struct text){0};
    if (result == PCRE2_ERROR_NOMEMORY)
        memory_exhausted();
    if (result < 0)
        return result == PCRE2_ERROR_NOMATCH ||
               error_set(err, PAWL_BAD_DATA,
                         "the regular expression \"%s\" reached its limit of work on a text of %zu "
                         "bytes; make it backtrack less",
                         regex->source, subject.length);

    /* A match in which no group took part is still a match. */
    *found = (struct text){subject.data, 0};
    for (size_t group = regex->groups > 0; group < (size_t)result; group++) {
        size_t start = ends[2 * group];
        size_t end = ends[2 * group + 1];

        if (start != PCRE2_UNSET) {
            *found = (struct text){subject.data + start, end > start ? end - start : 0};
            break;
        }
    }
    return true;
}

const char *regex_source(const struct regex *regex)
{
    return regex->source;
}
