#include "engine/watermark.h"

#include "base/instant.h"
#include "base/number.h"

#include <math.h>

static bool read_time(enum unit unit, struct text text, int64_t *instant, struct error *err)
{
    if (unit == UNIT_ISO && number_is(text) && !instant_parse(text, instant))
        return error_set(err, PAWL_BAD_DATA,
                         "is a number; set incremental.unit to epoch, epoch_ms or number");
    if (unit == UNIT_ISO || !number_is(text))
        return instant_parse(text, instant) ||
               error_set(err, PAWL_BAD_DATA, "is not a time such as 2027-01-02T03:04:05Z");
    return instant_from_number(text, unit == UNIT_EPOCH ? INSTANT_SECOND : INSTANT_SECOND / 1000,
                               instant) ||
           error_set(err, PAWL_BAD_DATA, "is past the year 9999; check incremental.unit");
}

bool watermark_read(const struct incremental *incremental, const struct value *value,
                    struct watermark *mark, struct error *err)
{
    mark->set = !value_is_blank(value);
    if (!mark->set)
        return true;

    struct text text = text_trim(value->text);

    if (incremental->unit != UNIT_NUMBER)
        return read_time(incremental->unit, text, &mark->instant, err);
    if (!number_is(text) || text.length >= sizeof(mark->number))
        return error_set(err, PAWL_BAD_DATA, "is not a number of up to %zu characters",
                         sizeof(mark->number) - 1);
    memcpy(mark->number, text.data, text.length);
    mark->number[text.length] = '\0';
    return true;
}

int watermark_compare(const struct incremental *incremental, const struct watermark *a,
                      const struct watermark *b)
{
    if (!a->set || !b->set)
        return a->set - b->set;
    if (incremental->unit == UNIT_NUMBER)
        return number_compare(text_of(a->number), text_of(b->number));
    return (a->instant > b->instant) - (a->instant < b->instant);
}

void watermark_cap(const struct incremental *incremental, struct watermark *mark, int64_t instant)
{
    if (mark->set && incremental->unit != UNIT_NUMBER)
        mark->instant = MIN(mark->instant, instant);
}

const struct value *watermark_value(const struct incremental *incremental,
                                    const struct watermark *mark, struct arena *arena)
{
    AUTO(buffer_done) struct buffer text = {0};

    if (!mark->set)
        return NULL;
    if (incremental->unit == UNIT_NUMBER)
        return value_number(arena, text_of(mark->number));
    if (incremental->unit == UNIT_ISO) {
        instant_format(&text, mark->instant, NULL);
        return value_string(arena, buffer_text(&text));
    }
    instant_format(&text, mark->instant, incremental->unit == UNIT_EPOCH ? "epoch" : "epoch_ms");
    return value_number(arena, buffer_text(&text));
}

static const struct value *less_overlap(const struct incremental *incremental,
                                        struct watermark mark, struct arena *arena)
{
    double overlap = MIN(incremental->overlap, 1e12);
    int64_t integer = 0;

    if (incremental->unit != UNIT_NUMBER) {
        int64_t earlier = mark.instant - (int64_t)(overlap * (double)INSTANT_SECOND);

        mark.instant = MAX(earlier, MIN(mark.instant, 0));
    } else if (overlap > 0 && number_integer(text_of(mark.number), &integer) &&
               !__builtin_sub_overflow(integer, (int64_t)ceil(overlap), &integer)) {
        return value_integer(arena, integer);
    } else if (overlap > 0) {
        /* One step further down, in case the nearest double lies above. */
        return value_real(arena, nextafter(number_real(text_of(mark.number)) - overlap, -INFINITY));
    }
    return watermark_value(incremental, &mark, arena);
}

bool watermark_bind(const struct incremental *incremental, const struct value *mark,
                    struct arena *arena, struct bindings *bindings, struct watermark *since,
                    struct error *err)
{
    if (!incremental || !incremental->field)
        return true;
    if (!watermark_read(incremental, mark, since, err))
        return error_wrap(err, "the watermark");
    bindings->since = since->set ? less_overlap(incremental, *since, arena) : incremental->start;
    if (!watermark_read(incremental, bindings->since, since, err))
        return error_wrap(err, "incremental.start");

    /* "start" goes as it was written, unless that is a date and the server wants a number. */
    if (since->set && incremental->unit != UNIT_ISO && !number_is(bindings->since->text))
        bindings->since = watermark_value(incremental, since, arena);
    bindings->since_instant = since->instant;
    return true;
}
