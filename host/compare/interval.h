/* Bounds on two sets of runs, such that chance alone seldom sets them apart. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The most that it may be likely for unchanged code to be called worse; and likewise better. */
#define FALSE_ALARM_LEVEL 0.01

struct runs {
    double *figures; /* they get sorted */
    size_t count;    /* at least 1 */
    double low, high;
};

/*
 * Sets each one's bounds to the 95% interval of its median, or to wider ones where that keeps the
 * level. False if not even their whole ranges keep it, since the runs are too few.
 */
bool interval_bound(struct runs *a, struct runs *b);
