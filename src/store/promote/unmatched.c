/* Columns that no record of a round has had, and what the table would lose by that. */
#include "store/promote/promotion_private.h"

/* A template fills its column whatever the records hold. */
static bool describe(const struct destination *destination, size_t field,
                     struct unmatched_column *unmatched)
{
    const struct fields *fields = &destination->fields;
    const struct stored_column *column = &destination->columns.of[field];

    if (!column->name || (column->staged_kinds & KIND_SEEN) || field == fields->raw)
        return false;
    *unmatched = (struct unmatched_column){
        .name = column->name,
        .selector = field < fields->raw
                        ? destination->table->columns[field - fields->first_column].selector
                        : NULL,
        .ever_had_value = (column->kinds & ~(unsigned)KIND_NULL) != 0,
    };
    return unmatched->selector || field > fields->raw;
}

static bool count_losing(struct promotion *promotion, struct unmatched_column *unmatched,
                         struct error *err)
{
    const struct destination *destination = promotion->destination;

    return unmatched->with_value * 2 <= unmatched->sampled || promotion->counts.updated == 0 ||
           db_integer(promotion->db, &unmatched->losing, err,
                      "SELECT count(*) FROM \"%w\" s CROSS JOIN \"%w\" t ON %s WHERE " STAGED_CHANGE
                      " AND t.\"%w\" NOT NULL AND s.\"%w\" IS NULL",
                      destination->staging_name, destination->table->name, promotion->same_key.data,
                      unmatched->name, unmatched->name);
}

bool promotion_visit_unmatched(struct promotion *promotion, unmatched_visitor *visit, void *context,
                               struct error *err)
{
    const struct destination *destination = promotion->destination;
    const struct promotion_counts *counts = &promotion->counts;
    bool needs_sample = destination->exists && counts->inserted + counts->updated > 0;
    struct column_sample sample = {0};

    if (counts->inserted + counts->updated + counts->unchanged == 0)
        return true;
    for (size_t i = destination->fields.key_count; i < destination->columns.count; i++) {
        struct unmatched_column unmatched;

        if (!describe(destination, i, &unmatched))
            continue;
        if (needs_sample && !columns_sample(promotion->db, destination, &sample, err))
            return false;
        needs_sample = false;
        unmatched.sampled = sample.rows;
        unmatched.with_value = sample.with_value[i];
        if (!count_losing(promotion, &unmatched, err) || !visit(context, &unmatched, err))
            return false;
    }
    return true;
}
