/* Sorts numbers, the least first. Inline, since libbaremeter has no lib/. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

static inline int sort_compare_figures(const void *a, const void *b)
{
    const double one = *(const double *)a, other = *(const double *)b;
    return (one > other) - (one < other);
}

static inline int sort_compare_counts(const void *a, const void *b)
{
    const int64_t one = *(const int64_t *)a, other = *(const int64_t *)b;
    return (one > other) - (one < other);
}

static inline void sort_figures(double *figures, size_t count)
{
    qsort(figures, count, sizeof *figures, sort_compare_figures);
}

static inline void sort_counts(int64_t *counts, size_t count)
{
    qsort(counts, count, sizeof *counts, sort_compare_counts);
}
