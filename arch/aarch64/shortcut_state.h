/* What the short overflow path keeps for each CPU. */
#pragma once

#include "kernel/pmu/lane.h"

/* It begins the CPU's block, so shortcut_irq.S finds it from its stack pointer. */
struct shortcut {
    uint64_t lent;  /* the counters of the lanes, as the PMU's bits; 0 while the path is off */
    uint64_t gated; /* those to stop meanwhile, since they would count it */
    uint32_t seed, multiplier;
    struct lane
        lanes[MOST_LANES]; /* `high` is the counter's mask, and `writer` its companion or -1 */
};
