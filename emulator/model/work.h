/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a CPU has done, and what each kind of event makes of that. */
#pragma once

#include <stdint.h>

enum access_kind {
    ACCESS_FETCH,
    ACCESS_LOAD,
    ACCESS_STORE,
    ACCESS_KINDS,
};

enum level {
    LEVEL_L1,
    LEVEL_L2,
    LEVEL_LLC,
    LEVEL_MEMORY,
    LEVELS,
};

struct work {
    uint64_t instructions, branches, mispredictions, smis;
    uint64_t turns;                         /* of REP instructions */
    uint64_t reached[ACCESS_KINDS][LEVELS]; /* so [LEVEL_L2] is the misses of L1 */
    uint64_t tlb_misses[ACCESS_KINDS];
};

/* What a counter can count here. */
enum signal {
    SIGNAL_NONE,
    SIGNAL_SMIS,
    /* An instruction adds one to each of these at most. Cycles are instructions. */
    SIGNAL_INSTRUCTIONS,
    SIGNAL_CYCLES,
    SIGNAL_BRANCHES,
    /* From the branch predictor. */
    SIGNAL_MISPREDICTIONS,
    SIGNAL_COST_OF_BRANCHES,
    /* From the caches. */
    SIGNAL_LOADS,
    SIGNAL_STORES,
    SIGNAL_FETCHES,
    SIGNAL_L1I_MISSES,
    SIGNAL_L1D_MISSES,
    SIGNAL_L1_MISSES,
    SIGNAL_L2_MISSES,
    SIGNAL_LLC_MISSES,
    SIGNAL_L1_LOAD_MISSES,
    SIGNAL_L2_LOAD_MISSES,
    SIGNAL_LLC_LOAD_MISSES,
    SIGNAL_TLB_LOAD_MISSES,
    SIGNAL_TLB_STORE_MISSES,
    SIGNAL_TLB_MISSES,
    SIGNAL_OFFCORE, /* an MSR says what; see pmu_amount */
    SIGNAL_COST_OF_FETCHES,
    SIGNAL_COST_OF_DATA,
    SIGNAL_RETIRING, /* instructions and turns */
    /* From both. */
    SIGNAL_ISSUED, /* those, and the cost of branches */
    SIGNAL_COST,
};

/* The most that one instruction adds to a signal, but for the turns of a REP. */
#define MOST_PER_INSTRUCTION 1024

uint64_t work_amount(const struct work *work, enum signal signal);

/* The cycles that an access served by a level adds to its instruction's one. */
unsigned level_latency(enum level level);
