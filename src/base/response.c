#include "base/response.h"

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

const char *response_header(struct response *response, const char *name)
{
    AUTO(buffer_done) struct buffer joined = {0};

    for (const struct header *header = response->headers; header; header = header->next) {
        if (strcasecmp(header->name, name) != 0)
            continue;
        if (joined.length > 0)
            buffer_add_string(&joined, ", ");
        buffer_add_string(&joined, header->value);
    }
    return joined.data ? arena_copy(&response->arena, buffer_text(&joined)).data : NULL;
}
