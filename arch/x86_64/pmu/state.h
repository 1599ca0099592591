/* What the PMU drivers keep for each CPU. */
#pragma once

#include "abi.h"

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
    uint32_t absent_events; /* Intel: CPUID 0xA's EBX */
    uint32_t extra_msrs;    /* Intel: bit n if the n-th of the extra MSRs is there */
};
