#include "decode/stream/splitter.h"

void splitter_done(struct splitter *splitter)
{
    buffer_done(&splitter->text);
}

bool splitter_take(struct splitter *splitter, struct response *response, struct text *bytes,
                   bool is_last, struct error *err)
{
    struct buffer *text = &splitter->text;
    struct text piece = *bytes;
    bool at_start = text->length == 0 && !splitter->place.follows;

    if (!is_last && bytes->length < splitter->part_bytes)
        return true;
    if (!splitter->charset.name[0] &&
        !charset_choose(splitter->decoding, response, *bytes, &splitter->charset, err))
        return false;

    /* A charset may need a longer piece before it can take any. */
    for (size_t length = is_last ? bytes->length : splitter->part_bytes;; length *= 2) {
        piece.length = MIN(length, bytes->length);
        if (!buffer_try_reserve(text, piece.length))
            return error_set(err, PAWL_NO_MEMORY,
                             "there is not enough memory for the body; check \"format\" and "
                             "\"records\", or ask for smaller pages");
        if (!charset_convert(&splitter->charset, &piece, is_last, text, err))
            return false;
        if (piece.data != bytes->data || length >= bytes->length)
            break;
    }
    *bytes = text_after(*bytes, (size_t)(piece.data - bytes->data));
    while (at_start && text_starts(buffer_text(text), UTF8_BOM))
        buffer_drop_front(text, strlen(UTF8_BOM));
    if (text->length <= splitter->limit && bytes->length <= splitter->limit)
        return true;
    return error_set(err, PAWL_BAD_DATA,
                     "what must be held whole, %s, is larger than max_body (%zu bytes); check "
                     "\"format\" and \"records\", or raise \"max_body\"",
                     decoding_can_cut(splitter->decoding)
                         ? "one record or a document that cannot be read record by record"
                         : "the document",
                     splitter->limit);
}

static int64_t count_lines(struct text text)
{
    int64_t count = 0;

    for (const char *at = text.data, *end = at + text.length;
         (at = memchr(at, '\n', (size_t)(end - at))); at++)
        count++;
    return count;
}

static void hand_over(struct splitter *splitter, struct buffer *part, struct part_place *place)
{
    struct buffer spare = *part;

    *part = splitter->text;
    splitter->text = spare;
    buffer_truncate(&splitter->text, 0);
    *place = splitter->place;
    place->is_text = true;
    place->replaced = splitter->charset.replaced;
}

bool splitter_cut(struct splitter *splitter, struct buffer *part, struct part_place *place)
{
    AUTO(cut_done) struct cut cut = {0};
    struct buffer *text = &splitter->text;

    if (text->length == 0 || text->length < splitter->enough)
        return false;

    /* Waiting for twice as much keeps the time linear, however long a record or an opening is. */
    splitter->enough = text->length * 2;
    if (!cut_find(splitter->decoding, buffer_text(text), splitter->place.follows, &cut))
        return false;
    hand_over(splitter, part, place);
    place->continues = true;
    buffer_add(text, buffer_text(&cut.opening));
    buffer_add(text, text_after(buffer_text(part), cut.end));
    splitter->enough = text->length * 2;
    splitter->place.follows = true;
    splitter->place.lines_before +=
        count_lines((struct text){part->data, cut.end}) - count_lines(buffer_text(&cut.opening));
    buffer_truncate(part, cut.end - cut.dropped);
    buffer_add(part, buffer_text(&cut.closing));
    return true;
}

void splitter_finish(struct splitter *splitter, struct buffer *part, struct part_place *place)
{
    hand_over(splitter, part, place);
    splitter->charset = (struct charset){0};
    splitter->place = (struct part_place){0};
    splitter->enough = 0;
}
