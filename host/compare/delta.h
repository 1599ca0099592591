/* How a figure changed between two logs, and whether that is more than noise. */
#pragma once

#include "host/compare/pairing.h"

enum change {
    CHANGE_EQUAL,
    CHANGE_WORSE,
    CHANGE_BETTER,
    CHANGE_UNKNOWN, /* the figures are not exact, and their runs are too few */
    CHANGES,
};

struct delta {
    double percent, low, high; /* of the old figure; infinite if that is 0 and the new one is not */
    enum change change;
    bool exact;    /* both figures would come out the same again */
    bool ran_once; /* on one side or both */
    bool widened;  /* the interval allows for a busy SMT sibling */
};

struct delta_rules {
    double noise_percent; /* unless it is exact, a change's whole interval lies beyond this */
    bool same_cpu;        /* so a narrower core was a busier one */
};

/* Of two values that were both measured, one of each of the pair's results. */
struct delta delta_of(const struct pair *pair, const json_t *const values[SIDES],
                      struct delta_rules rules);
