/* What the PMU drivers keep for each CPU. */
#pragma once

#include "abi.h"

struct x86_branches {
    const struct branch_unit *unit;
    uint16_t format;           /* enum abi_branch_format */
    uint32_t depth;            /* 0 if there are none */
    uint64_t enable, debugctl; /* the bits that turn them on, in the unit's control and DEBUGCTL */
    uint32_t rings;            /* ABI_COUNT_*_BRANCHES */
    bool stale;
};

struct x86_pebs {
    struct debug_store *store;
    uint32_t format, record_words;
    bool baseline;
};

/* One CPU's PMU. An MSR number of 0 stands for one that this PMU lacks. */
struct x86_pmu {
    uint32_t control_msr, clear_msr;
    uint32_t select_msr[ABI_SLOT_FIXED], counter_msr[ABI_SLOTS];
    uint64_t select[ABI_SLOT_FIXED]; /* as written, less the enable bit */
    uint64_t select_bits;            /* those that an event may set */
    uint64_t narrow;                 /* slots whose writes sign-extend bit 31 */
    uint64_t merged;                 /* AMD: odd slots that serve the even one below */
    uint64_t kept_control;           /* enable bits that stay on: the firmware's, and `smi_slot` */
    uint64_t may_spare, spare;       /* AMD: slots that can count SMIs, and the free ones */
    uint64_t smi_slot, earlier_smis; /* the one of them that does, as a set; what others saw */
    uint64_t fixed_control;
    uint32_t absent_events;            /* Intel: CPUID 0xA's EBX */
    uint32_t extra_msrs;               /* Intel: bit n if the n-th of the extra MSRs is there */
    uint64_t slot_sum, metric_sums[8]; /* Intel: what was taken out of the top-down registers */

    uint64_t branch_slots, precise_slots; /* those loaded that have such details */
    uint64_t detail_status;               /* bits of the global status that details set */
    const struct precise_unit *precise;   /* or NULL, and then: */
    const char *precise_lack;
    struct x86_branches branches;
    struct x86_pebs pebs;
};
