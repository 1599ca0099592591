#include "host/bench/delta.h"

#include <math.h>

#include "host/bench/series.h"
#include "host/report/report.h"
#include "lib/bench/statistics.h"
#include "lib/log/log.h"

#define SAME_WIDTH       0.98 /* a core to itself repeats its width more closely than this */
#define SIBLING_SLOWDOWN 2.5

struct estimate {
    double value, low, high;
    bool bounded, exact;
};

static struct estimate estimate_of(const json_t *value)
{
    const json_t *runs = json_object_get(value, "runs");
    const size_t count = json_array_size(runs);
    const double figure = log_get_number(value, "value");
    const bool exact = g_str_equal(report_text(value, "source"), "emulated");
    if (count < 2)
        return (struct estimate){figure, figure, figure, exact, exact};

    double *figures = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        figures[i] = json_number_value(json_array_get(runs, i));
    /* Not every command's figure is the median. */
    const struct spread spread = spread_of(figures, count);
    g_free(figures);
    return (struct estimate){figure, fmin(spread.low, figure), fmax(spread.high, figure), true,
                             exact};
}

/* Of a rate, more is better. */
static bool is_rate(const json_t *metric)
{
    const char *unit = report_text(metric, "unit");
    return g_str_has_suffix(unit, "/s") || g_str_has_suffix(unit, " per cycle");
}

static double percent_of(double difference, double whole)
{
    return difference == 0 ? 0 : 100 * difference / fabs(whole);
}

/* Alone on its core, the code might have been that much faster. Its instructions stay the same. */
static bool allow_for_sibling(struct estimate *estimate, const json_t *result, const json_t *other,
                              const json_t *metric, struct delta_rules rules)
{
    const double width = log_get_number(result, "width");
    const bool narrower =
        rules.same_cpu && width > 0 && width < SAME_WIDTH * log_get_number(other, "width");
    if (!(narrower || json_object_get(result, "shared")) ||
        g_str_has_prefix(report_text(metric, "name"), "instructions"))
        return false;
    if (is_rate(metric))
        estimate->high *= SIBLING_SLOWDOWN;
    else
        estimate->low = fmin(estimate->low, estimate->low / SIBLING_SLOWDOWN);
    return true;
}

/* The interval runs from the least to the most that the two intervals allow. */
struct delta delta_of(const json_t *old, const json_t *new, const json_t *metric,
                      struct delta_rules rules)
{
    struct estimate before = estimate_of(series_value(old, metric));
    struct estimate after = estimate_of(series_value(new, metric));
    bool widened = allow_for_sibling(&before, old, new, metric, rules);
    widened |= allow_for_sibling(&after, new, old, metric, rules);
    struct delta delta = {
        .old = before.value,
        .new = after.value,
        .percent = percent_of(after.value - before.value, before.value),
        .low = percent_of(after.low - before.high, before.value),
        .high = percent_of(after.high - before.low, before.value),
        .widened = widened,
    };
    const double noise = before.exact && after.exact ? 0 : rules.noise_percent;
    if (!before.bounded || !after.bounded)
        delta.change = CHANGE_UNKNOWN;
    else if (delta.low > noise || delta.high < -noise)
        delta.change = (delta.percent > 0) != is_rate(metric) ? CHANGE_WORSE : CHANGE_BETTER;
    return delta;
}

double delta_loss_percent(const struct delta *delta)
{
    return delta->change == CHANGE_WORSE ? fabs(delta->percent) : 0;
}
