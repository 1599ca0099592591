/* One CPU and its PMU. */
#pragma once

#include "abi/calls.h"

enum abi_source {
    ABI_SOURCE_TIMER, /* no working PMU */
    ABI_SOURCE_HARDWARE,
    ABI_SOURCE_VIRTUAL,
    ABI_SOURCE_EMULATED,
};

struct abi_pmu {
    char name[24];     /* "intel-v4", "amd-core"; empty with ABI_SOURCE_TIMER */
    char why_not[104]; /* with ABI_SOURCE_TIMER: why no PMU is used */
    uint64_t slots;    /* bit n: slot n may be started */
    uint64_t reserved; /* slots that exist but are left alone: the firmware's, or unsafe */
    uint32_t source;   /* enum abi_source */
    uint32_t version;
    uint32_t width_bits, fixed_width_bits;
    uint64_t common_events[2]; /* Arm's PMCEID: bit n for event n, then for 0x4000 + n; or all 0 */
};

/* Arm's `version` is ID_AA64DFR0_EL1.PMUVer. */
#define ABI_PMUV3P1 4 /* event numbers have 16 bits, not 10 */
#define ABI_PMUV3P5 6 /* event counters have 64 bits, not 32 */

/* False if an Arm PMU says that it lacks the event. It speaks only of the common ones. */
static inline int abi_may_count(const struct abi_pmu *pmu, uint64_t event)
{
    return !pmu->common_events[0] || (event & ~UINT64_C(0x403f)) ||
           (pmu->common_events[event >> 14] >> (event & 0x3f) & 1);
}

/*
 * The `vendor` of every AArch64 CPU. Its `native_model` is MIDR_EL1, of which `family` is the
 * implementer, `model` the part, and `stepping` the variant and revision, four bits each. Where
 * parts are mixed, `core_type` is the part too.
 */
#define ABI_VENDOR_ARM "AArch64"

struct abi_cpu {
    char vendor[16];
    uint32_t family, model, stepping;
    uint32_t core_type; /* hybrid Intel: 0x20 efficient, 0x40 performance; else 0 */
    uint32_t native_model;
    uint32_t package, core, thread;
    uint64_t hardware_id; /* APIC ID or MPIDR */
    struct abi_pmu pmu;
};

#define ABI_HAS_SMIS  1u
#define ABI_HAS_CLOCK 2u

/* Only differences mean anything. The real clock is tick_hz * actual / nominal. */
struct abi_activity {
    uint64_t has; /* ABI_HAS_*: what the CPU offers */
    uint64_t ticks;
    uint64_t smis;
    uint64_t actual, nominal; /* APERF and MPERF */
};
