#include "lib/bench/passes.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/bench/statistics.h"

#define FLUKES         2
#define FEWEST_RUNS    5 /* quiet ones in a pass, unless that is half of it */
#define FEWEST_FIGURES 3

double passes_full_width(const struct run *runs, size_t count)
{
    double widest[FLUKES + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        double width = runs[i].width;
        for (size_t place = 0; place <= FLUKES; place++) {
            const double lesser = fmin(widest[place], width);
            widest[place] = fmax(widest[place], width);
            width = lesser;
        }
    }
    return widest[FLUKES];
}

static struct digest digest_above(const struct run *runs, size_t count, double least_width)
{
    const bool one_pass = runs[0].pass == runs[count - 1].pass;
    struct digest digest = {.figures = xcalloc(count, sizeof(double)), .min = INFINITY};
    double *widths = xcalloc(count, sizeof *widths);
    for (size_t first = 0, end; first < count; first = end) {
        double *figures = digest.figures + digest.count;
        size_t quiet = 0;
        for (end = first; end < count && runs[end].pass == runs[first].pass; end++) {
            if (runs[end].width == 0 || runs[end].width >= least_width) {
                widths[digest.runs + quiet] = runs[end].width;
                figures[quiet++] = runs[end].figure;
            }
        }
        if (quiet < FEWEST_RUNS && 2 * quiet < end - first)
            continue;
        const struct spread spread = spread_of(figures, quiet);
        digest.min = fmin(digest.min, spread.min);
        digest.runs += quiet;
        if (!one_pass)
            figures[0] = spread.median;
        digest.count += one_pass ? quiet : 1;
    }
    digest.width = digest.runs ? spread_of(widths, digest.runs).median : 0;
    free(widths);
    return digest;
}

struct digest passes_digest(const struct run *runs, size_t count, double full_width)
{
    struct digest quiet = digest_above(runs, count, QUIET_SHARE * full_width);
    if (quiet.count >= FEWEST_FIGURES || quiet.runs == count)
        return quiet;
    free(quiet.figures);
    struct digest all = digest_above(runs, count, 0);
    all.shared = all.width < QUIET_SHARE * full_width;
    return all;
}
