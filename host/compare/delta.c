#include "host/compare/delta.h"

#include <math.h>

#include "host/compare/interval.h"
#include "lib/log/log.h"

#define SAME_WIDTH       0.98 /* a core to itself repeats its width more closely than this */
#define SIBLING_SLOWDOWN 2.5
#define FEWEST_ALIKE     3 /* runs with one count: then no race or clock has a part in it */

/* A single figure is one run. The caller frees `figures`. */
static struct runs runs_of(const json_t *value)
{
    const json_t *all = json_object_get(value, "runs");
    struct runs runs = {.count = MAX(json_array_size(all), 1)};
    runs.figures = g_new(double, runs.count);
    for (size_t i = 0; i < runs.count; i++)
        runs.figures[i] = json_number_value(runs.count > 1 ? json_array_get(all, i)
                                                           : json_object_get(value, "value"));
    return runs;
}

/* The runs are sorted. */
static bool is_exact(const struct measure *measure, const json_t *value, const struct runs *runs)
{
    static const char *const steady[] = {"emulated", "simulated", "kernel", NULL};
    const bool counted = g_strv_contains(steady, report_text(value, "source")) &&
                         !g_str_equal(report_text(value, "unit"), "ns");
    const bool alike =
        runs->count >= FEWEST_ALIKE && runs->figures[0] == runs->figures[runs->count - 1];
    if (measure->profile && log_get_flag(value, "estimated"))
        return false;
    return counted && (measure->repeats || alike);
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
static bool allow_for_sibling(struct runs *estimate, const json_t *result, const json_t *other,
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
struct delta delta_of(const struct pair *pair, const json_t *const values[SIDES],
                      struct delta_rules rules)
{
    struct runs runs[SIDES] = {runs_of(values[OLD]), runs_of(values[NEW])};
    const bool enough = interval_bound(&runs[OLD], &runs[NEW]);
    struct delta delta = {.exact = true};
    double figures[SIDES];
    for (enum side side = OLD; side < SIDES; side++) {
        delta.exact &= is_exact(pair->side[side], values[side], &runs[side]);
        delta.ran_once |= runs[side].count == 1;
        g_free(runs[side].figures);
        figures[side] = log_get_number(values[side], "value"); /* not always the median */
        runs[side].low = fmin(runs[side].low, figures[side]);
        runs[side].high = fmax(runs[side].high, figures[side]);
        delta.widened |= allow_for_sibling(&runs[side], pair->side[side]->result,
                                           pair->side[!side]->result, values[side], rules);
    }
    delta.percent = percent_of(figures[NEW] - figures[OLD], figures[OLD]);
    delta.low = percent_of(runs[NEW].low - runs[OLD].high, figures[OLD]);
    delta.high = percent_of(runs[NEW].high - runs[OLD].low, figures[OLD]);

    const double noise = delta.exact ? 0 : rules.noise_percent;
    if (!delta.exact && !enough)
        delta.change = CHANGE_UNKNOWN;
    else if (delta.low > noise || delta.high < -noise)
        delta.change = (delta.percent > 0) != is_rate(values[OLD]) ? CHANGE_WORSE : CHANGE_BETTER;
    return delta;
}
