/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sums work into signals, and holds the latencies of the estimated cost. */
#include "work.h"

#define MISPREDICTION_CYCLES 15
#define TLB_MISS_CYCLES      20

unsigned level_latency(enum level level)
{
    static const unsigned cycles[LEVELS] = {0, 10, 40, 200};

    return cycles[level];
}

static uint64_t waiting(const struct work *work, enum access_kind kind)
{
    uint64_t cycles = work->tlb_misses[kind] * TLB_MISS_CYCLES;

    for (enum level level = LEVEL_L2; level < LEVELS; level++)
        cycles += work->reached[kind][level] * (level_latency(level) - level_latency(level - 1));
    return cycles;
}

static uint64_t issued(const struct work *work)
{
    return work->instructions + work->turns + work->mispredictions * MISPREDICTION_CYCLES;
}

static uint64_t data_reaching(const struct work *work, enum level level)
{
    return work->reached[ACCESS_LOAD][level] + work->reached[ACCESS_STORE][level];
}

static uint64_t all_reaching(const struct work *work, enum level level)
{
    return data_reaching(work, level) + work->reached[ACCESS_FETCH][level];
}

uint64_t work_amount(const struct work *work, enum signal signal)
{
    switch (signal) {
    case SIGNAL_SMIS:
        return work->smis;
    case SIGNAL_INSTRUCTIONS:
    case SIGNAL_CYCLES:
        return work->instructions;
    case SIGNAL_BRANCHES:
        return work->branches;
    case SIGNAL_MISPREDICTIONS:
        return work->mispredictions;
    case SIGNAL_COST_OF_BRANCHES:
        return work->mispredictions * MISPREDICTION_CYCLES;
    case SIGNAL_LOADS:
        return work->reached[ACCESS_LOAD][LEVEL_L1];
    case SIGNAL_STORES:
        return work->reached[ACCESS_STORE][LEVEL_L1];
    case SIGNAL_FETCHES:
        return work->reached[ACCESS_FETCH][LEVEL_L1];
    case SIGNAL_L1I_MISSES:
        return work->reached[ACCESS_FETCH][LEVEL_L2];
    case SIGNAL_L1D_MISSES:
        return data_reaching(work, LEVEL_L2);
    case SIGNAL_L1_MISSES:
        return all_reaching(work, LEVEL_L2);
    case SIGNAL_L2_MISSES:
        return all_reaching(work, LEVEL_LLC);
    case SIGNAL_LLC_MISSES:
        return all_reaching(work, LEVEL_MEMORY);
    case SIGNAL_L1_LOAD_MISSES:
        return work->reached[ACCESS_LOAD][LEVEL_L2];
    case SIGNAL_L2_LOAD_MISSES:
        return work->reached[ACCESS_LOAD][LEVEL_LLC];
    case SIGNAL_LLC_LOAD_MISSES:
        return work->reached[ACCESS_LOAD][LEVEL_MEMORY];
    case SIGNAL_TLB_LOAD_MISSES:
        return work->tlb_misses[ACCESS_LOAD];
    case SIGNAL_TLB_STORE_MISSES:
        return work->tlb_misses[ACCESS_STORE];
    case SIGNAL_TLB_MISSES:
        return work->tlb_misses[ACCESS_LOAD] + work->tlb_misses[ACCESS_STORE];
    case SIGNAL_COST_OF_FETCHES:
        return waiting(work, ACCESS_FETCH);
    case SIGNAL_COST_OF_DATA:
        return waiting(work, ACCESS_LOAD) + waiting(work, ACCESS_STORE);
    case SIGNAL_RETIRING:
        return work->instructions + work->turns;
    case SIGNAL_ISSUED:
        return issued(work);
    case SIGNAL_COST:
        return issued(work) + waiting(work, ACCESS_FETCH) + waiting(work, ACCESS_LOAD) +
               waiting(work, ACCESS_STORE);
    default:
        return 0;
    }
}
