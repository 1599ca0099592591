/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The MSRs of AMD's core PMU: APM vol. 2, 13.2. Reserved bits do not fault; they are dropped. */
#include "pmu.h"

#define PERF_LEGACY_CTL0           0xc0010000
#define PERF_LEGACY_CTR0           0xc0010004
#define PERF_CORE_CTL0             0xc0010200
#define PERF_CORE_CTR0             0xc0010201
#define PERF_CNTR_GLOBAL_STATUS    0xc0000300
#define PERF_CNTR_GLOBAL_CTL       0xc0000301
#define PERF_CNTR_GLOBAL_STATUS_CL 0xc0000302
#define PERF_CNTR_GLOBAL_STATUS_ST 0xc0000303

#define AMD_SELECT_BITS UINT64_C(0x30fffd7ffff)

static enum msr_result amd_register(struct msr_access *access, uint64_t *reg, uint64_t kept)
{
    if (access->write)
        *reg = access->value & kept;
    else
        access->value = *reg;
    return MSR_DONE;
}

static enum msr_result amd_global_msr(struct pmu *pmu, struct msr_access *access)
{
    uint64_t bits = 0;

    switch (access->index) {
    case PERF_CNTR_GLOBAL_STATUS:
        return msr_read_only(access, pmu->status);
    case PERF_CNTR_GLOBAL_CTL:
        return amd_register(access, &pmu->global_control, pmu->core.general);
    case PERF_CNTR_GLOBAL_STATUS_CL:
        amd_register(access, &bits, pmu->core.general | STATUS_BRANCHES_FROZEN);
        pmu->status &= ~bits;
        return MSR_DONE;
    case PERF_CNTR_GLOBAL_STATUS_ST:
        amd_register(access, &bits, pmu->core.general);
        pmu->status |= bits;
        return MSR_DONE;
    default:
        return MSR_NOT_OURS;
    }
}

enum msr_result amd_msr(struct pmu *pmu, struct msr_access *access)
{
    const uint32_t index = access->index;
    const uint32_t legacy = pmu->core.general & 0xf;
    const uint32_t extended = pmu->config->version >= AMD_CORE ? pmu->core.general : 0;
    unsigned n;

    if (msr_in_bank(index, PERF_LEGACY_CTL0, 1, legacy, &n) ||
        msr_in_bank(index, PERF_CORE_CTL0, 2, extended, &n))
        return amd_register(access, &pmu->select[n], AMD_SELECT_BITS);
    if (msr_in_bank(index, PERF_LEGACY_CTR0, 1, legacy, &n) ||
        msr_in_bank(index, PERF_CORE_CTR0, 2, extended, &n))
        return amd_register(access, &pmu->value[n], pmu_width_mask(pmu));
    return pmu->config->version >= AMD_V2 ? amd_global_msr(pmu, access) : MSR_NOT_OURS;
}
