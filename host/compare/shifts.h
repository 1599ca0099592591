/* How each function's events changed between two profiles. */
#pragma once

#include "host/compare/pairing.h"

/* Two estimates of a number of events. */
struct estimates {
    double events[SIDES];
    double error; /* one standard error of their difference */
};

struct shift {
    const struct function *function[SIDES]; /* one may be NULL */
    struct estimates self, total;
};

struct shifts {
    const struct pair *pair;
    bool has_totals;
    GArray *list;                /* struct shift, the largest change of `self` first */
    GHashTable *partners[SIDES]; /* a function of that side -> the other side's */
};

struct shifts *shifts_new(const struct pair *pair);
void shifts_free(struct shifts *shifts);

/* The new one, if it has that. */
const struct function *shift_function(const struct shift *shift);

/* From the samples that something has in each of the pair's profiles. */
struct estimates estimates_of(const struct pair *pair, const uint64_t samples[SIDES]);
double estimates_change(const struct estimates *estimates);

/* Whether the change is over three times its error. Among many, chance alone exceeds two. */
bool estimates_differ(const struct estimates *estimates);
