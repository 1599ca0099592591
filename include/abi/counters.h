/* Counters, which count or sample. */
#pragma once

#include "abi/calls.h"

/* Slots 0 to 31 are general counters. */
#define ABI_SLOT_FIXED  32 /* plus n: fixed counter n, which ignores `select` */
#define ABI_SLOT_METRIC 48 /* plus n, to 7: the slots in byte n of Intel's PERF_METRICS */
#define ABI_SLOT_TIMER  63 /* always there: it counts and samples nanoseconds, in every ring */
#define ABI_SLOTS       64

#define ABI_COUNT_USER       1u
#define ABI_COUNT_KERNEL     2u
#define ABI_COUNT_HYPERVISOR 4u /* Arm's EL2 */
#define ABI_COUNT_NO_JITTER  8u
/* The monitor adds sampling to its running timer, or with period 0 ends that; the count goes on. */
#define ABI_COUNT_CARRY_ON        16u
#define ABI_COUNT_ANY_CORE        32u  /* `select` means the same on every type of core */
#define ABI_COUNT_PRECISE         64u  /* the CPU notes the sample's IP and data address itself */
#define ABI_COUNT_USER_BRANCHES   128u /* samples have these rings' latest taken branches */
#define ABI_COUNT_KERNEL_BRANCHES 256u
#define ABI_COUNT_ADDRESSES       512u  /* with PRECISE: each sample has its data address */
#define ABI_COUNT_BUFFERED        1024u /* with PRECISE: samples may gather before an interrupt */
#define ABI_COUNT_DETAILS                                                                          \
    (ABI_COUNT_PRECISE | ABI_COUNT_USER_BRANCHES | ABI_COUNT_KERNEL_BRANCHES |                     \
     ABI_COUNT_ADDRESSES | ABI_COUNT_BUFFERED)

/* In place of a CPU, for the monitor's ABI_COUNTER_READ. Once read, a thread's counts outlive it.
 */
#define ABI_THREAD(id) (UINT64_C(1) << 32 | (id))

/* For the monitor: each overflow only checks the job's timeout. */
#define ABI_NO_ENDPOINT UINT32_MAX

struct abi_counter {
    uint32_t slot;
    uint32_t flags;  /* ABI_COUNT_* */
    uint64_t select; /* as perf's raw config: no ring, enable or interrupt bits */
    uint64_t extra_register, extra_value; /* offcore, load latency or front end; or 0 */
    uint64_t period;                      /* 0 counts without sampling */
    uint32_t endpoint;                    /* where samples go */

    /* Set by the kernel. */
    uint32_t reader;     /* RDPMC's index */
    uint32_t width_bits; /* of what RDPMC returns */
    uint32_t counts;     /* 0: programmed, but this PMU is known not to count the event */
    uint64_t reserved[2];
};

struct abi_count {
    uint64_t value; /* 64 bits across any wrap */
    uint64_t overflows;
};

_Static_assert(sizeof(struct abi_counter) == 72, "tasks pass this layout");
