#include "engine/walk/numbering.h"

#include "base/json.h"
#include "base/number.h"
#include "base/url.h"

/* A larger number is a time or an id. */
enum { MAX_POSITION = 100 * 1000 * 1000 };

/* In the form that text_is_among takes. */
static const char POSITION_NAMES[] =
    " page p pg paged pageno pagenum pagenumber pageindex pagepage currentpage nextpage offset"
    " pageoffset nextoffset resultoffset start startat startindex startrecord skip from ";

static bool is_position(struct text name, struct text value)
{
    AUTO(buffer_done) struct buffer plain = {0};
    int64_t number = 0;

    url_unescape(&plain, name);

    return number_integer(value, &number) && number < MAX_POSITION &&
           text_is_among(buffer_text(&plain), POSITION_NAMES);
}

/* As in ?page=2, /page/2/ and page-2.html. */
static bool link_has_position(const char *link)
{
    static const char separators[] = "/?&=;#-_.";
    struct text name = {link, 0};

    for (const char *at = link; *at; at += *at != '\0') {
        struct text word = {at, strcspn(at, separators)};

        if (is_position(name, word))
            return true;
        name = word;
        at += word.length;
    }
    return false;
}

static bool ends_in_position(const struct selector *selector, struct text value)
{
    return selector && selector->step_count > 0 &&
           is_position(selector->steps[selector->step_count - 1].name, value);
}

bool numbering_in_cursor(const struct paging *paging, const struct value *cursor)
{
    AUTO(arena_done) struct arena arena = {0};
    const struct value *members = json_unfold(&arena, cursor, 1);

    if (paging->type == PAGING_LINK)
        return link_has_position(cursor->text.data);
    VALUE_FOR_EACH(member, members) {
        if (is_position(member->name, member->text))
            return true;
    }
    return (paging->param && is_position(text_of(paging->param), cursor->text)) ||
           ends_in_position(paging->next, cursor->text);
}
