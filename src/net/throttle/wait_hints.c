#include "net/throttle/wait_hints.h"

#include "base/duration.h"
#include "base/instant.h"
#include "base/number.h"

#include <math.h>
#include <strings.h>

#define FIRST_EPOCH_SECONDS 1e9
#define FIRST_EPOCH_MILLISECONDS 1e12

/* Each is NAN if not given. */
struct quota {
    double remaining, reset;
};

static bool read_amount(struct text text, double *amount)
{
    while (text.length > 1 && text.data[0] == '0' && text.data[1] != '.')
        text = text_after(text, 1);
    if (!number_is(text))
        return false;
    *amount = number_real(text);
    return true;
}

/* "20ms", or several such in a row: "6m0s". */
static bool read_units(struct text text, double *seconds)
{
    double total = 0;

    do {
        size_t digits = number_length(text);
        size_t length = digits;
        double part = 0;

        while (length < text.length && text.data[length] >= 'a' && text.data[length] <= 'z')
            length++;
        if (length == digits || !duration_parse((struct text){text.data, length}, &part))
            return false;
        total += part;
        text = text_after(text, length);
    } while (text.length > 0);
    *seconds = total;
    return true;
}

static bool read_date(struct text text, double *time)
{
    int64_t instant = 0;

    if (!instant_parse(text, &instant))
        return false;
    *time = (double)instant / INSTANT_SECOND;
    return true;
}

static double server_now(struct response *response, double wall_now)
{
    const char *date = response_header(response, "Date");
    double time = 0;

    return date && read_date(text_of(date), &time) ? time : wall_now;
}

bool wait_hints_seconds_until(struct text moment, struct response *response, double wall_now,
                              double *seconds)
{
    double time = 0;

    if (read_amount(moment, &time)) {
        if (time < FIRST_EPOCH_SECONDS) {
            *seconds = time;
            return true;
        }
        if (time >= FIRST_EPOCH_MILLISECONDS)
            time /= 1000;
    } else if (!read_date(moment, &time)) {
        return read_units(moment, seconds);
    }
    *seconds = time - server_now(response, wall_now);
    return true;
}

/* Cuts the first item off list. */
static struct text take_item(struct text *list, char separator)
{
    const char *end = memchr(list->data, separator, list->length);
    struct text item = {list->data, end ? (size_t)(end - list->data) : list->length};

    *list = text_after(*list, MIN(item.length + 1, list->length));
    return text_trim(item);
}

/* NAN if there is none. */
static double read_retry_after(struct response *response, double wall_now)
{
    double longest = NAN;

    for (const struct header *header = response->headers; header; header = header->next) {
        if (strcasecmp(header->name, "Retry-After") != 0)
            continue;

        struct text value = text_of(header->value);
        struct text list = value;
        double seconds = NAN;

        if (read_amount(take_item(&list, ','), &seconds) ||
            wait_hints_seconds_until(value, response, wall_now, &seconds))
            longest = fmax(longest, seconds);
    }
    return longest;
}

/* Of several quotas, the one that binds: the emptiest, and of those the last to refill. */
static void keep_tighter(struct quota *kept, struct quota other)
{
    if (other.remaining < 0)
        return; /* -1 stands for "unlimited" */
    if (isnan(other.remaining) && isnan(kept->remaining))
        kept->reset = fmin(kept->reset, other.reset);
    else if (other.remaining == kept->remaining)
        kept->reset = fmax(kept->reset, other.reset);
    else if (isnan(kept->remaining) || other.remaining < kept->remaining)
        *kept = other;
}

/* The rest of a name that starts with [X-]Rate[-]Limit; NULL for any other name. */
static const char *quota_suffix(const char *name)
{
    if (strncasecmp(name, "X-", 2) == 0)
        name += 2;
    if (strncasecmp(name, "RateLimit", 9) == 0)
        return name + 9;
    return strncasecmp(name, "Rate-Limit", 10) == 0 ? name + 10 : NULL;
}

static struct text quota_header(const struct response *response, const char *suffix)
{
    for (const struct header *header = response->headers; header; header = header->next) {
        const char *rest = quota_suffix(header->name);

        if (rest && strcasecmp(rest, suffix) == 0)
            return text_of(header->value);
    }
    return TEXT("");
}

/* A Remaining and a Reset header, which may be lists with an item for each quota. */
static void read_header_pair(struct response *response, const char *remaining, const char *reset,
                             double wall_now, struct quota *tightest)
{
    struct text counts = quota_header(response, remaining);
    struct text resets = quota_header(response, reset);
    bool listed = text_contains(counts, TEXT(",")); /* a date has a comma too */

    do {
        struct text count = take_item(&counts, ',');
        struct text moment = listed ? take_item(&resets, ',') : resets;
        struct quota quota = {NAN, NAN};
        bool counted = read_amount(take_item(&count, ';'), &quota.remaining);
        bool timed =
            moment.length > 0 && wait_hints_seconds_until(moment, response, wall_now, &quota.reset);

        if (counted || timed)
            keep_tighter(tightest, quota);
    } while (counts.length > 0);
}

/* The IETF drafts' one header: `limit=9, remaining=0, reset=5`, or `"a";r=0;t=5, "b";r=7;t=60`. */
static void read_structured(struct text field, struct quota *tightest)
{
    struct quota quota = {NAN, NAN};

    while (field.length > 0) {
        struct text item = take_item(&field, ',');
        bool whole_policy = text_contains(item, TEXT(";"));

        while (item.length > 0) {
            struct text value = take_item(&item, ';');
            struct text name = take_item(&value, '=');

            if (text_is(name, "r") || text_is(name, "remaining"))
                read_amount(value, &quota.remaining);
            else if (text_is(name, "t") || text_is(name, "reset"))
                read_amount(value, &quota.reset);
        }
        if (whole_policy || field.length == 0) {
            keep_tighter(tightest, quota);
            quota = (struct quota){NAN, NAN};
        }
    }
}

static struct quota read_quota(struct response *response, double wall_now)
{
    bool has_reset_after = quota_header(response, "-Reset-After").length > 0;
    struct quota quota = {NAN, NAN};

    read_header_pair(response, "-Remaining", has_reset_after ? "-Reset-After" : "-Reset", wall_now,
                     &quota);
    read_header_pair(response, "-Remaining-Requests", "-Reset-Requests", wall_now, &quota);
    for (const struct header *header = response->headers; header; header = header->next) {
        if (strcasecmp(header->name, "RateLimit") == 0)
            read_structured(text_of(header->value), &quota);
    }
    return quota;
}

struct wait_hints wait_hints_read(struct response *response, double wall_now)
{
    struct quota quota = read_quota(response, wall_now);
    double asked = read_retry_after(response, wall_now);
    bool spent = quota.remaining < 1 || (isnan(quota.remaining) && response->status == 429);
    double wait = 0;

    if (asked > 0)
        wait = asked;
    else if (spent && quota.reset > 0)
        wait = quota.reset;
    else if (spent && quota.reset == 0)
        wait = 1; /* whole seconds were rounded down */
    return (struct wait_hints){
        .wait = fmin(wait, WAIT_HINTS_LONGEST_WAIT),
        .remaining = isnan(quota.remaining) ? -1 : floor(quota.remaining),
        .limited = spent || !isnan(asked),
    };
}
