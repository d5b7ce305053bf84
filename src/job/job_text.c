#include "job/job_text.h"

#include "base/json.h"
#include "base/memory.h"

#include <uniconv.h>
#include <unistr.h>

/* Windows PowerShell writes UTF-16 when output is redirected. */
static bool copy_as_utf8(struct arena *arena, struct text *text)
{
    if (!text_starts(*text, "\xFF\xFE") && !text_starts(*text, "\xFE\xFF")) {
        *text = arena_copy(arena, text_after(*text, text_starts(*text, "\xEF\xBB\xBF") ? 3 : 0));
        return true;
    }

    size_t length = 0;
    AUTO(free_at)
    char *converted = (char *)u8_conv_from_encoding("UTF-16", iconveh_error, text->data,
                                                    text->length, NULL, NULL, &length);

    *text = arena_copy(arena, (struct text){converted, converted ? length : 0});
    return converted;
}

/* The message for a comment, trailing comma or wrong quote that starts at this place outside a
 * string; NULL if none does. */
static const char *loose_habit(const char *at)
{
    struct text here = {at, strnlen(at, 3)};

    if (text_starts(here, "//") || text_starts(here, "/*") || *at == '#')
        return "JSON has no comments; remove this one, or use the setting \"description\"";
    if (*at == ',' && strspn(at + 1 + strspn(at + 1, " \t\r\n"), "]}") > 0)
        return "JSON allows no trailing comma; remove the one after the last member";
    if (*at == '\'' || text_is(here, "\u201C") || text_is(here, "\u201D"))
        return "JSON strings need plain double quotes (\")";
    return NULL;
}

/* Replaces the parser's message by the cause, where that is a common one. text ends in a NUL. */
static void explain(const char *path, struct text text, struct error *err)
{
    bool quoted = false;

    for (const char *at = text.data; *at && !(quoted && *at == '\n'); at++) {
        const char *habit = quoted ? NULL : loose_habit(at);

        if (habit) {
            error_format(err, PAWL_BAD_CONFIG, "%s: line %zu: %s", path, json_line(text, at),
                         habit);
            return;
        }
        quoted ^= *at == '"';
        at += quoted && *at == '\\' && at[1];
    }
    error_format(err, PAWL_BAD_CONFIG, "%s: %s; look there for a missing comma, quote or bracket",
                 path, err->message);
}

const struct value *job_text_parse(struct arena *arena, const char *path, struct text *text,
                                   struct error *err)
{
    if (!copy_as_utf8(arena, text) || memchr(text->data, '\0', text->length)) {
        error_format(err, PAWL_BAD_CONFIG, "%s is not UTF-8 text; a job file is JSON in UTF-8",
                     path);
        return NULL;
    }

    const char *invalid = (const char *)u8_check((const uint8_t *)text->data, text->length);

    if (invalid) {
        error_format(err, PAWL_BAD_CONFIG, "%s: line %zu: not valid UTF-8; save the file as UTF-8",
                     path, json_line(*text, invalid));
        return NULL;
    }
    if (text_trim(*text).length == 0) {
        error_format(err, PAWL_BAD_CONFIG, "%s is empty; 'pawl init URL' prints a job file", path);
        return NULL;
    }

    const struct value *root = json_parse(arena, *text, JSON_WHOLE, err);

    if (!root)
        explain(path, *text, err);
    return root;
}
