/* What it takes to believe that a list has ended, or that a row is gone. This is the one place that
 * decides so. These are pure functions, and docs/convergence.md describes their rules for users. */
#pragma once

#include "store/promote/promote.h"

enum {
    ROUNDS_OWED = 3,     /* an item that is missing after these is gone */
    REFUSED_RUNS = 3,    /* after these, a saved cursor or bookmark is in question */
    FUTILE_RESTARTS = 3, /* that get no further */
    WITNESSES = 2,       /* items that are asked, to tell lost access from a few that are gone */
};

/* Ends */

/* A page with no records. */
struct empty_page {
    bool ends_walk;    /* by the rules of its paging */
    bool has_error;    /* it has a member such as "error" */
    bool is_null;      /* where its records would be */
    bool after_resume; /* its cursor was saved by an earlier run */
    bool asked_again;
    bool is_previous; /* it is the page before, which was read to check an end */
    bool may_repeat;  /* its request */
};

enum end_check {
    END_BELIEVE,
    END_ASK_AGAIN,
    END_READ_PREVIOUS, /* a cursor that has expired may just give nothing */
    END_RESTART,
    END_DOUBT, /* go on, but the walk proves nothing */
};

/* walk is as it was before the page. */
enum end_check evidence_check_end(const struct table *table, const struct walk_state *walk,
                                  const struct empty_page *page);

/* A request for a walk's next page that has failed. */
struct failed_page {
    int status;     /* if the server rejected it; else 0 */
    bool has_list;  /* it was answered with records */
    bool is_silent; /* it was answered with a sound reply that has no list, and no error either */
    bool may_ask_again;
};

enum past_end {
    PAST_END_NOT,
    PAST_END_SURELY,  /* the failure just means that there is no such page */
    PAST_END_PERHAPS, /* the page was only asked for to check the total: an end, but in doubt */
    PAST_END_ASK_AGAIN,
};

enum past_end evidence_is_past_end(const struct table *table, const struct walk_state *walk,
                                   const struct failed_page *page);

/* Whether a record that slipped between two pages would stay lost, or be taken for deleted. */
bool evidence_slips_matter(const struct table *table);

enum pass_verdict {
    PASS_ENOUGH,
    PASS_AGAIN,
    PASS_A_LITTLE_SHORT, /* of the total, and another pass would not help */
    PASS_INCOMPLETE,
};

/* For a walk that is done, as read from the queue. */
enum pass_verdict evidence_review_pass(const struct walk_state *walk);

/* Deletions */

/* Whether the walk has found its item missing for the last time that counts. */
bool evidence_is_gone(const struct table *table, const struct walk_state *walk);

/* Whether the items that are missing show that the job has lost access, and not that they are gone.
 * filtered says that only_changed left some out, of the items_with_rows that there are. */
bool evidence_access_is_lost(const struct queue_tally *tally, bool filtered,
                             int64_t items_with_rows);

/* What it says of a row that a walk did not bring it. */
enum absence {
    ABSENCE_SAYS_NOTHING,
    ABSENCE_NEEDS_SECOND_LOOK,
    ABSENCE_IS_PROOF,
};

/* may_shrink stands for --allow-shrink, here and below. */
enum absence evidence_of_absence(const struct table *table, const struct walk_state *walk,
                                 bool may_shrink);

/* Whether an item that is no longer listed may be one of the new ones that could not be read. */
bool evidence_may_be_renamed(const struct walk_state *walk, const struct queue_tally *tally);

/* Which of a round's absences are acted on, by how many there are. */
enum release evidence_release(const struct table *table, const struct promotion_counts *counts,
                              bool may_shrink);

/* Values */

enum column_verdict {
    COLUMN_FINE,
    COLUMN_NEVER_MATCHED,
    COLUMN_SUSPECT, /* too few records lack it to tell */
    COLUMN_LOST,
};

/* For a column that none of the round's records, of which there are that many, has had. */
enum column_verdict evidence_of_column(const struct unmatched_column *column, int64_t records);

/* How many records the round has lost because its key does not tell them apart. 0 unless they are
 * too many to accept. */
int64_t evidence_of_weak_key(const struct table *table, const struct round_state *round);

/* Whether "where" would delete so many rows that a change in the source, such as a renamed field,
 * is the likelier cause. */
bool evidence_where_takes_too_many(const struct table *table, const struct promotion_counts *counts,
                                   int64_t deletions);
