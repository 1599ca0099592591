#include "lib/bench/levels.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/alloc.h"

#define FLAT       1.25 /* a stretch stays within this much of its first cost, over a doubling */
#define WITNESSES  3
#define STEP       2.0 /* the next level costs at least this much more */
#define USUAL_STEP 4.2 /* and seldom more than this; if it does, noise may hide one between */
#define LAST_STEP  3.0 /* where no flat stretch follows: TLB misses alone can double a cost */

/* The first flat stretch from `start` on that costs `least` or more, and that enough of the `raw`
 * points bear out. Returns its middle point, or `count`. */
static size_t find_stretch(const struct level *clean, const struct level *raw, size_t count,
                           size_t start, double least)
{
    for (size_t first = start; first < count; first++) {
        const double most = FLAT * clean[first].cost;
        size_t end = first, witnesses = 0;
        for (; end < count && clean[end].cost <= most; end++)
            witnesses += raw[end].cost <= most;
        if (clean[first].cost >= least && witnesses >= WITNESSES &&
            clean[end - 1].size / 2 >= clean[first].size)
            return (first + end - 1) / 2;
    }
    return count;
}

size_t levels_find(const struct level *points, size_t count, struct level levels[LEVELS_MOST])
{
    /* A larger size never costs less, so where it seems to, the smaller one met noise. */
    struct level *clean = xcalloc(count + 1, sizeof *clean);
    clean[count].cost = INFINITY;
    for (size_t i = count; i--;)
        clean[i] = (struct level){points[i].size, fmin(points[i].cost, clean[i + 1].cost)};

    size_t found = 0;
    for (size_t at = find_stretch(clean, points, count, 0, 0); at < count && found < LEVELS_MOST;) {
        const double cost = clean[at].cost;
        const size_t next = find_stretch(clean, points, count, at + 1, STEP * cost);
        const double dearer = clean[next < count ? next : count - 1].cost;
        if ((next == count && dearer < LAST_STEP * cost) || cost <= 0)
            break;
        /* A size fits while most accesses still hit. */
        const double half_miss = (cost + fmin(dearer, USUAL_STEP * cost)) / 2;
        while (clean[at + 1].cost <= half_miss)
            at++;
        levels[found++] = (struct level){clean[at].size, cost};
        at = next;
    }
    free(clean);
    return found;
}
