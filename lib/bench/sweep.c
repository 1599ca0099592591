#include "lib/bench/sweep.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"

#define FORMS "such as 1,2,5 or 4K..1M or 1..1000*10 or 0..64+8 or 4K..1M/4"

struct range {
    int64_t first, last, step;
    char rule;
};

static bool take_number(const char **at, int64_t *number)
{
    static const char units[] = "KMG";
    char *end;
    errno = 0;
    *number = strtoll(*at, &end, 10);
    if (errno || end == *at)
        return false;
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    end += unit != NULL;
    *at = end + strspn(end, " ");
    return !unit || !__builtin_mul_overflow(*number, INT64_C(1) << 10 * (unit - units + 1), number);
}

static bool take_range(const char **at, struct range *range)
{
    *range = (struct range){.rule = '+', .step = 1};
    if (!take_number(at, &range->first))
        return false;
    range->last = range->first;
    if (strncmp(*at, "..", 2) != 0)
        return true;
    *at += 2;
    range->rule = '/';
    if (!take_number(at, &range->last))
        return false;
    if (!**at || !strchr("+*/", **at))
        return true;
    range->rule = *(*at)++;
    return take_number(at, &range->step);
}

/* False if it would pass the largest number. */
static bool advance(const struct range *range, int64_t *value)
{
    if (range->rule == '*')
        return !__builtin_mul_overflow(*value, range->step, value);
    int64_t step = range->step;
    if (range->rule == '/') {
        int64_t octave = range->first;
        while (octave <= *value / 2)
            octave *= 2;
        const int64_t to_next = octave - (*value - octave);
        step = octave / step + (octave % step != 0);
        step = step < to_next ? step : to_next;
    }
    return !__builtin_add_overflow(*value, step, value);
}

static bool add_range(const struct range *range, struct sweep *sweep, struct error *err)
{
    if (range->last < range->first)
        return fail(err, "a range ends below its start");
    if (range->step < 1 + (range->rule == '*') || (range->rule != '+' && range->first < 1))
        return fail(err, "a range never grows: one that starts below 1 needs a step, as in 0..8+1");
    int64_t value = range->first;
    do {
        size_t seen = 0;
        while (seen < sweep->count && sweep->values[seen] != value)
            seen++;
        if (seen == SWEEP_MAX_VALUES)
            return fail(err, "it has more than %d values, which is the limit", SWEEP_MAX_VALUES);
        if (seen == sweep->count)
            APPEND(sweep->values, sweep->count) = value;
    } while (advance(range, &value) && value <= range->last);
    return true;
}

bool sweep_parse(const char *text, struct sweep *sweep, struct error *err)
{
    *sweep = (struct sweep){0};
    for (const char *at = text;; at++) {
        struct range range;
        if (!take_range(&at, &range) || (*at && *at != ','))
            return fail(err, "'%s' is no sweep: write one " FORMS, text);
        if (!add_range(&range, sweep, err))
            return fail_within(err, "the sweep '%s'", text);
        if (!*at)
            return true;
    }
}
