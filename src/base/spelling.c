#include "base/spelling.h"

#include "base/common.h"

#include <string.h>
#include <strings.h>

/* Longer names are compared by their beginnings. */
enum { LONGEST = 64 };

static bool same_letter(const char *a, const char *b)
{
    return strncasecmp(a, b, 1) == 0;
}

/* Edits from a to b, where swapping two neighbours is one and letter case does not count. */
static int edit_distance(const char *a, const char *b)
{
    int rows = (int)strnlen(a, LONGEST);
    int columns = (int)strnlen(b, LONGEST);
    int cost[LONGEST + 1][LONGEST + 1] = {0};

    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                             cost[i - 1][j - 1] + !same_letter(a + i - 1, b + j - 1));
            if (i > 1 && j > 1 && same_letter(a + i - 1, b + j - 2) &&
                same_letter(a + i - 2, b + j - 1))
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

/* "pagination" is nearer to "paginate", and "primary_key" to "key", than the edits suggest. */
static bool overlap(const char *a, const char *b)
{
    enum { STEM = 4, SHORTEST = 3 };

    if (MIN(strlen(a), strlen(b)) < SHORTEST)
        return false;
    return strcasestr(a, b) || strcasestr(b, a) || strncasecmp(a, b, STEM) == 0;
}

void spelling_offer(struct spelling *spelling, const char *candidate)
{
    int distance = edit_distance(spelling->wanted, candidate);

    if (distance > 1 && overlap(spelling->wanted, candidate))
        distance = 2 + distance / 8;

    struct spelling_candidate displaced = {candidate, distance};
    bool placed = !spelling->best || distance < spelling->distance;

    if (placed) {
        displaced = (struct spelling_candidate){spelling->best, spelling->distance};
        spelling->best = candidate;
        spelling->distance = distance;
    }
    for (int i = 0; i < SPELLING_RUNNERS_UP; i++) {
        struct spelling_candidate held = spelling->runners_up[i];

        placed |= !held.name || distance < held.distance;
        if (placed) {
            spelling->runners_up[i] = displaced;
            displaced = held;
        }
    }
}

bool spelling_is_close(const struct spelling *spelling)
{
    return spelling->best && (size_t)spelling->distance <= (strlen(spelling->wanted) + 2) / 3;
}
