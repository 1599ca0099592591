/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which event selects count, and on which counters. */
#include "pmu.h"

#define INTEL_EQ_AND_UMASK2 (bit(36) | UINT64_C(0xff) << 40)
#define AMD_GUEST_OR_HOST   (bit(40) | bit(41)) /* with SVM off, the CPU is neither */

#define OFFCORE_RESPONSE_0 0x1a6

#define ARCHITECTURAL_EVENTS 10
#define ZEN4_EVENTS          4 /* the last of Zen's */

/* Later cores share one list, since no code in it has two meanings among our parts. */
static const struct event intel_events[] = {
    {0xc0, 0x00, 0xff, SIGNAL_INSTRUCTIONS},
    {0xc0, 0x01, 0xff, SIGNAL_INSTRUCTIONS}, /* INST_RETIRED.PREC_DIST */
    {0x3c, 0x00, 0xff, SIGNAL_CYCLES},
    {0x3c, 0x01, 0xff, SIGNAL_CYCLES}, /* reference cycles */
    {0xc4, 0x00, 0xff, SIGNAL_BRANCHES},
    {0xc4, 0x04, 0xff, SIGNAL_BRANCHES}, /* BR_INST_RETIRED.ALL_BRANCHES_PEBS */
    {0xc5, 0x00, 0xff, SIGNAL_MISPREDICTIONS},
    {0x2e, 0x4f, 0xff, SIGNAL_L2_MISSES}, /* LONGEST_LAT_CACHE.REFERENCE */
    {0x2e, 0x41, 0xff, SIGNAL_LLC_MISSES},
    {0xff, 0x00, 0xff, SIGNAL_COST}, /* ours */

    {0xc5, 0x04, 0xff, SIGNAL_MISPREDICTIONS},
    {0xd0, 0x81, 0xff, SIGNAL_LOADS}, /* MEM_INST_RETIRED */
    {0xd0, 0x82, 0xff, SIGNAL_STORES},
    {0x51, 0x01, 0xff, SIGNAL_L1D_MISSES},     /* L1D.REPLACEMENT */
    {0xd1, 0x08, 0xff, SIGNAL_L1_LOAD_MISSES}, /* MEM_LOAD_RETIRED */
    {0xd1, 0x10, 0xff, SIGNAL_L2_LOAD_MISSES},
    {0xd1, 0x20, 0xff, SIGNAL_LLC_LOAD_MISSES},
    {0x24, 0xff, 0xff, SIGNAL_L1_MISSES}, /* L2_RQSTS */
    {0x24, 0x3f, 0xff, SIGNAL_L2_MISSES},
    {0x24, 0xe4, 0xff, SIGNAL_L1I_MISSES},
    {0x83, 0x02, 0xff, SIGNAL_L1I_MISSES}, /* ICACHE_64B.IFTAG_MISS */
    {0x80, 0x02, 0xff, SIGNAL_L1I_MISSES}, /* ICACHE */
    {0x80, 0x03, 0xff, SIGNAL_FETCHES},
    {0x08, 0x01, 0xff, SIGNAL_TLB_LOAD_MISSES}, /* DTLB_LOAD_MISSES */
    {0x08, 0x0e, 0xff, SIGNAL_TLB_LOAD_MISSES},
    {0x12, 0x0e, 0xff, SIGNAL_TLB_LOAD_MISSES},
    {0x49, 0x01, 0xff, SIGNAL_TLB_STORE_MISSES}, /* DTLB_STORE_MISSES */
    {0x49, 0x0e, 0xff, SIGNAL_TLB_STORE_MISSES},
    {0x13, 0x0e, 0xff, SIGNAL_TLB_STORE_MISSES},
    {0xb7, 0x01, 0xff, SIGNAL_OFFCORE}, /* with the first MSR */
    {0x2a, 0x01, 0xff, SIGNAL_OFFCORE},
    {0xbb, 0x01, 0xff, SIGNAL_OFFCORE}, /* with the second */
    {0x2b, 0x01, 0xff, SIGNAL_OFFCORE},
    {0xb7, 0x02, 0xff, SIGNAL_OFFCORE},

    /* For precise samples: cycles in which fewer than 16 retire, and the loads and stores. */
    {0xc0, 0x108000, 0xff, SIGNAL_CYCLES},
    {0xc0, 0x108001, 0xff, SIGNAL_CYCLES},
    {0xc2, 0x108001, 0xff, SIGNAL_CYCLES},
    {0xcd, 0x01, 0xff, SIGNAL_LOADS}, /* over a latency */
    {0xd0, 0x05, 0xff, SIGNAL_LOADS},
    {0xcd, 0x02, 0xff, SIGNAL_STORES},
    {0xd0, 0x06, 0xff, SIGNAL_STORES},

    /* For top-down. The core has one slot in each cycle of its cost. */
    {0xa4, 0x01, 0xff, SIGNAL_COST},
    {0xc2, 0x02, 0xff, SIGNAL_RETIRING},
    {0xc2, 0x00, 0xff, SIGNAL_RETIRING},
    {0x0e, 0x01, 0xff, SIGNAL_RETIRING},         /* UOPS_ISSUED.ANY: no wrong path is run */
    {0x0d, 0x01, 0xff, SIGNAL_COST_OF_BRANCHES}, /* INT_MISC.RECOVERY_CYCLES */
    {0x0d, 0x010003, 0xff, SIGNAL_COST_OF_BRANCHES},
    {0x73, 0x00, 0xff, SIGNAL_COST_OF_BRANCHES},
    {0x9c, 0x01, 0xff, SIGNAL_COST_OF_FETCHES},
    {0x71, 0x00, 0xff, SIGNAL_COST_OF_FETCHES},
    {0xa4, 0x02, 0xff, SIGNAL_COST_OF_DATA},
    {0x74, 0x00, 0xff, SIGNAL_COST_OF_DATA},
};

/* On AMD the core's counters see no further than L2. */
#define AMD_EVENTS                                                                                 \
    {0xc0, 0, 0, SIGNAL_INSTRUCTIONS}, {0x76, 0, 0, SIGNAL_CYCLES}, {0xc2, 0, 0, SIGNAL_BRANCHES}, \
        {0xc3, 0, 0, SIGNAL_MISPREDICTIONS}, {0xf0f, 0, 0xff, SIGNAL_COST},                        \
        {0x40, 0, 0xff, SIGNAL_LOADS}, {0x80, 0, 0, SIGNAL_FETCHES},                               \
    {                                                                                              \
        0x81, 0, 0, SIGNAL_L1I_MISSES                                                              \
    }

static const struct event old_amd_events[] = {
    AMD_EVENTS,
    {0x41, 0x01, 0xff, SIGNAL_L1D_MISSES},
    {0x7d, 0x03, 0xfb, SIGNAL_L1_MISSES}, /* requests to L2 */
    {0x7e, 0x03, 0xfb, SIGNAL_L2_MISSES},
    {0x46, 0x07, 0xff, SIGNAL_TLB_MISSES},
};

static const struct event zen_events[] = {
    AMD_EVENTS,
    {0x2b, 0, 0, SIGNAL_SMIS},
    {0x29, 0x01, 0xff, SIGNAL_LOADS}, /* ls_dispatch */
    {0x29, 0x02, 0xff, SIGNAL_STORES},
    {0x60, 0xc8, 0xff, SIGNAL_L1D_MISSES}, /* l2_request_g1 */
    {0x60, 0xff, 0xff, SIGNAL_L1_MISSES},
    {0x64, 0x09, 0xff, SIGNAL_L2_MISSES},  /* l2_cache_req_stat */
    {0x45, 0xff, 0xff, SIGNAL_L1D_MISSES}, /* ls_l1_d_tlb_miss: what reaches our only TLB */
    {0x45, 0xf0, 0xff, SIGNAL_TLB_MISSES},
    {0xc1, 0, 0, SIGNAL_RETIRING},

    {0x120, 0x01, 0xff, SIGNAL_CYCLES}, /* reference cycles */
    {0xaa, 0x07, 0xff, SIGNAL_ISSUED},
    {0x1a0, 0x01, 0xff, SIGNAL_COST_OF_FETCHES}, /* de_no_dispatch_per_slot */
    {0x1a0, 0x1e, 0xff, SIGNAL_COST_OF_DATA},
};

const struct event *pmu_event(const struct config *config, unsigned n)
{
    const uint32_t version = config->part->version;

    if (config_is_intel(config)) {
        const size_t count = version < 3 ? ARCHITECTURAL_EVENTS : G_N_ELEMENTS(intel_events);
        return n < count ? &intel_events[n] : NULL;
    }
    if (config_is_zen(config))
        return n < G_N_ELEMENTS(zen_events) - (version == AMD_V2 ? 0 : ZEN4_EVENTS) ? &zen_events[n]
                                                                                    : NULL;
    return n < G_N_ELEMENTS(old_amd_events) ? &old_amd_events[n] : NULL;
}

/* A misplaced event does not fault: it counts nothing. */
static bool may_count_on(const struct pmu *pmu, const struct event *event, unsigned counter)
{
    const struct config *config = pmu->config;

    if (!config_is_intel(config))
        return config->part->family != 0x15 || event->code != 0x76 || counter < 3;
    if (config->tsx_force_abort && counter == 3 && !pmu->force_abort)
        return false;
    return !config->constraints || event->code != 0xc0 || event->umask != 1 || counter == 1;
}

enum signal pmu_signal(const struct pmu *pmu, unsigned counter)
{
    if (counter >= FIRST_FIXED) {
        static const enum signal fixed[16] = {
            SIGNAL_INSTRUCTIONS,     SIGNAL_CYCLES,          SIGNAL_CYCLES,  SIGNAL_COST,
            SIGNAL_COST_OF_BRANCHES, SIGNAL_COST_OF_FETCHES, SIGNAL_RETIRING};
        const unsigned n = counter - FIRST_FIXED;
        return n < 16 && pmu->fixed_control >> 4 * n & 3 ? fixed[n] : SIGNAL_NONE;
    }

    const bool intel = config_is_intel(pmu->config);
    const uint64_t select = pmu->select[counter];
    if (!select || select & (intel ? INTEL_EQ_AND_UMASK2 : AMD_GUEST_OR_HOST))
        return SIGNAL_NONE;

    const uint64_t code = (select & 0xff) | (intel ? 0 : select >> 32 & 0xf) << 8;
    const struct event *event;
    for (unsigned n = 0; (event = pmu_event(pmu->config, n)); n++) {
        if (event->code != code ||
            (select >> 8 & (event->umask_matters | SELECT_MODIFIERS >> 8)) != event->umask)
            continue;
        if (!may_count_on(pmu, event, counter))
            return SIGNAL_NONE;
        return intel && pebs_times_loads(select) ? pebs_latency_signal(pmu, counter)
                                                 : event->signal;
    }
    return SIGNAL_NONE;
}

/* The low bits choose requests; of the responses, we tell the last level's hits from its misses. */
static uint64_t offcore_amount(struct pmu *pmu, uint64_t select, const struct work *work)
{
    static const uint64_t requests[ACCESS_KINDS] = {
        [ACCESS_LOAD] = 1, [ACCESS_STORE] = 2, [ACCESS_FETCH] = 4};
    const uint64_t any = bit(16), hit = UINT64_C(0xf) << 18, miss = UINT64_C(0x1ff) << 22;
    const uint16_t event = (uint16_t)select;
    struct msr_access msr = {.index = OFFCORE_RESPONSE_0 + (event != 0x01b7 && event != 0x012a)};
    uint64_t amount = 0;

    platform_msr(pmu, &msr);
    for (enum access_kind kind = 0; kind < ACCESS_KINDS; kind++) {
        const uint64_t *reached = work->reached[kind];

        if (!(msr.value & requests[kind]))
            continue;
        if (msr.value & (any | hit))
            amount += reached[LEVEL_LLC] - reached[LEVEL_MEMORY];
        if (msr.value & (any | miss) || !(msr.value & hit))
            amount += reached[LEVEL_MEMORY];
    }
    return amount;
}

uint64_t pmu_amount(struct pmu *pmu, unsigned counter, enum signal signal, const struct work *work)
{
    return signal == SIGNAL_OFFCORE ? offcore_amount(pmu, pmu->select[counter], work)
                                    : work_amount(work, signal);
}
