#include "decode/hint_names.h"

#include <ctype.h>

enum { MAX_PHRASE_BYTES = 64 };

/* All lists are in the form that text_is_among takes. */
static const char NEXT_NAMES[] =
    " next nexturl nexturi nexthref nextlink odatanextlink hydranext nextpage nextpageurl"
    " nextpageuri nextpagelink nextrecordsurl nextcursor nextpagecursor nexttoken nextpagetoken"
    " nextmarker nextoffset nextrecordposition aftercursor afterurl continue continuation"
    " continuationtoken nextcontinuationtoken resumptiontoken lastevaluatedkey ";
static const char TOTAL_NAMES[] =
    " totalcount totalresults totalitems totalrecords totalelements totalentries odatacount"
    " numbermatched totalrecordcount totalitemcount totalresultcount totalnumberofentries ";
static const char COUNT_NAMES[] =
    " count total numfound totalhits totalrows nbhits hitcount resultcount recordcount itemcount"
    " numresults numberofresults numberofrecords totalmatches ";
static const char *const NAMES[] = {
    [HINT_NEXT] = NEXT_NAMES,
    [HINT_CURSOR] = " cursor endcursor after scrollid marker pagetoken bookmark ",
    [HINT_MORE] = " istruncated ",
    [HINT_LAST] = " islast islastpage endofstream ",
    [HINT_TOTAL] = TOTAL_NAMES,
    [HINT_COUNT] = COUNT_NAMES,
    [HINT_PAGES] = " totalpages pagecount nbpages numpages totalnumberofpages ",
};

/* Beside one of these, "total" and "pages" are about paging too. */
static const char POSITION_NAMES[] = " page offset skip startat perpage pagesize limit ";

/* A phrase that promises more is: any leading words, "more" or "next", and any trailing words. */
static const char LEADING_WORDS[] = " has have is are there can should show display load fetch ";
static const char TRAILING_WORDS[] = " page pages result results item items record records row"
                                     " rows entries elements data available exist exists button"
                                     " toload tofetch ";

static bool has_member_among(const struct value *object, const char *names)
{
    VALUE_FOR_EACH(member, object) {
        if (text_is_among(member->name, names))
            return true;
    }
    return false;
}

bool hint_name_kind(struct text name, const struct value *object, enum paging_hint_kind *kind)
{
    *kind = text_is_among(name, " total ") ? HINT_TOTAL : HINT_PAGES;
    if (text_is_among(name, " total pages ") && has_member_among(object, POSITION_NAMES))
        return true;
    for (*kind = 0; *kind < COUNT_OF(NAMES); ++*kind) {
        if (text_is_among(name, NAMES[*kind]))
            return true;
    }
    return false;
}

/* Its letters and digits in lower case. Empty if it is longer than any phrase. */
static struct text simplify(struct text name, char room[MAX_PHRASE_BYTES])
{
    size_t length = 0;

    for (size_t i = 0; name.length <= MAX_PHRASE_BYTES && i < name.length; i++) {
        if (isalnum((unsigned char)name.data[i]))
            room[length++] = name.data[i];
    }
    return text_lower((struct text){room, length}, room);
}

/* Without the words at its start that are among words, or equal to extra. Longer ones go first. */
static struct text skip_words(struct text phrase, const char *words, struct text extra)
{
    for (size_t length = phrase.length; length > 0; length--) {
        struct text word = {phrase.data, length};

        if (text_is_among(word, words) || text_equal(word, extra))
            return skip_words(text_after(phrase, length), words, extra);
    }
    return phrase;
}

bool hint_name_promises_more(struct text name, struct text list)
{
    char rooms[2][MAX_PHRASE_BYTES];
    struct text rest = skip_words(simplify(name, rooms[0]), LEADING_WORDS, TEXT(""));

    if (!text_starts(rest, "more") && !text_starts(rest, "next"))
        return false;
    rest = text_after(rest, strlen("more"));
    return skip_words(rest, TRAILING_WORDS, simplify(list, rooms[1])).length == 0;
}

struct text hint_name_of_header(struct text name)
{
    for (const char *dash; (dash = memchr(name.data, '-', name.length));) {
        struct text word = {name.data, (size_t)(dash - name.data)};

        if (!text_is_among(word, " x wp ms pagination paging "))
            break;
        name = text_after(name, word.length + 1);
    }
    return name;
}

bool hint_name_describes_reply(struct text name)
{
    return text_is_among(name, " meta metadata info pagination paging pager page pageinfo ");
}

bool hint_names_show_entity(const struct value *object)
{
    return has_member_among(object, " id uuid name title currency subtotal tax price amount ");
}
