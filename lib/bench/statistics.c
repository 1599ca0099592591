#include "lib/bench/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/sort.h"

#define TAIL 0.025

/* The number of figures that fall below the true median is binomial, and the interval misses it if
 * no more than this many do. */
size_t spread_outside(size_t count)
{
    const double n = (double)count;
    double chance = 0;
    for (size_t below = 0;; below++) {
        const double k = (double)below;
        chance += exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * M_LN2);
        if (chance > TAIL)
            return below ? below - 1 : 0;
    }
}

struct spread spread_of(const double *figures, size_t count)
{
    double *sorted = xcalloc(count, sizeof *sorted);
    memcpy(sorted, figures, count * sizeof *sorted);
    sort_figures(sorted, count);
    const size_t outside = spread_outside(count);
    const struct spread spread = {
        .median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2,
        .min = sorted[0],
        .low = sorted[outside],
        .high = sorted[count - 1 - outside],
    };
    free(sorted);
    return spread;
}
