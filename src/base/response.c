#include "base/response.h"

#include "base/instant.h"

#include <strings.h>

bool response_has_no_content(const struct response *response)
{
    return response->status == 204 || response->status == 205;
}

bool response_has_data(const struct response *response)
{
    return response->status / 100 == 2 && !response_has_no_content(response);
}

void response_done(struct response *response)
{
    buffer_done(&response->body);
    arena_done(&response->arena);
    *response = (struct response){0};
}

void response_add_header(struct response *response, struct text name, struct text value)
{
    struct header **end = &response->headers;

    while (*end)
        end = &(*end)->next;
    *end = ARENA_NEW(&response->arena, struct header, 1);
    (*end)->name = arena_copy(&response->arena, name).data;
    (*end)->value = arena_copy(&response->arena, text_trim(value)).data;
}

static const struct header *find_header(const struct header *from, const char *name)
{
    while (from && strcasecmp(from->name, name) != 0)
        from = from->next;
    return from;
}

/* The next header after this one that has first's name, but not its value. */
static const struct header *next_differing(const struct header *header, const struct header *first)
{
    do
        header = find_header(header->next, first->name);
    while (header && strcmp(header->value, first->value) == 0);
    return header;
}

const char *response_header(struct response *response, const char *name)
{
    AUTO(buffer_done) struct buffer joined = {0};
    const struct header *first = find_header(response->headers, name);

    for (const struct header *header = first; header; header = next_differing(header, first)) {
        if (joined.length > 0)
            buffer_add_string(&joined, ", ");
        buffer_add_string(&joined, header->value);
    }
    return first ? arena_copy(&response->arena, buffer_text(&joined)).data : NULL;
}

bool response_headers_differ(const struct response *response, const char *name)
{
    const struct header *first = find_header(response->headers, name);

    return first && next_differing(first, first);
}

bool response_was_just_modified(struct response *response)
{
    const char *modified = response_header(response, "Last-Modified");
    const char *date = response_header(response, "Date");
    int64_t modified_at = 0;
    int64_t now = instant_now();

    return modified && instant_parse(text_of(modified), &modified_at) &&
           (!date || instant_parse(text_of(date), &now)) && now - modified_at < INSTANT_SECOND;
}
