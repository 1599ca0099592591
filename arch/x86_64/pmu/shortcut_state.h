/* What the short overflow path keeps for each CPU. */
#pragma once

#include "kernel/pmu/lane.h"

/* A register that stops and starts counters. */
struct gate {
    uint64_t msr, shut, open;
};

/* All that shortcut_nmi.S needs, which finds it from its stack pointer. */
struct shortcut {
    uint64_t seed, lane_count, gate_count;
    uint64_t clear_msr;
    volatile uint32_t *lvt; /* NULL in x2APIC mode */
    struct gate gates[MOST_LANES];
    struct lane lanes[MOST_LANES]; /* a `writer` is the counter's MSR */
};
