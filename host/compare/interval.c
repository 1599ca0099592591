#include "host/compare/interval.h"

#include <math.h>

#include "lib/base/sort.h"
#include "lib/bench/statistics.h"

static double log_choose(size_t all, size_t chosen)
{
    return lgamma((double)all + 1) - lgamma((double)chosen + 1) -
           lgamma((double)(all - chosen) + 1);
}

/*
 * If all n + m runs are alike, each of their orders is as likely. This is the share of those in
 * which the n, less their `n_out` highest, lie below the m, less their `m_out` lowest.
 */
static double chance_apart(size_t n, size_t n_out, size_t m, size_t m_out)
{
    double chance = 0;
    for (size_t below = 0; below <= m_out; below++)
        chance += exp(log_choose(n - n_out - 1 + below, below) +
                      log_choose(n_out + m - below, n_out) - log_choose(n + m, n));
    return chance;
}

static void set_bounds(struct runs *runs, size_t outside)
{
    sort_figures(runs->figures, runs->count);
    runs->low = runs->figures[outside];
    runs->high = runs->figures[runs->count - 1 - outside];
}

bool interval_bound(struct runs *a, struct runs *b)
{
    size_t a_out = spread_outside(a->count), b_out = spread_outside(b->count);
    bool sure;
    while (!(sure = chance_apart(a->count, a_out, b->count, b_out) <= FALSE_ALARM_LEVEL) &&
           a_out + b_out) {
        if (a_out > b_out)
            a_out--;
        else
            b_out--;
    }
    set_bounds(a, a_out);
    set_bounds(b, b_out);
    return sure;
}
