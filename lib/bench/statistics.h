/* Summaries of repeated figures that assume no distribution. docs/method.md explains them. */
#pragma once

#include <stddef.h>

struct spread {
    double median, min;
    double low, high; /* hold the true median 95% of the time; with under 6 figures, their range */
};

/* `count` is at least 1. */
struct spread spread_of(const double *figures, size_t count);

/* How many of so many figures that interval leaves out at each end. */
size_t spread_outside(size_t count);
