/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The MSRs of Intel's architectural PMU: SDM vol. 3B, and vol. 4, table 2-2. */
#include "pmu.h"

enum {
    IA32_PMC0 = 0xc1,
    IA32_PERFEVTSEL0 = 0x186,
    IA32_FIXED_CTR0 = 0x309,
    IA32_PERF_METRICS = 0x329,
    IA32_PERF_CAPABILITIES = 0x345,
    IA32_FIXED_CTR_CTRL = 0x38d,
    IA32_PERF_GLOBAL_STATUS = 0x38e,
    IA32_PERF_GLOBAL_CTRL = 0x38f,
    IA32_PERF_GLOBAL_STATUS_RESET = 0x390,
    IA32_PERF_GLOBAL_STATUS_SET = 0x391,
    IA32_PERF_GLOBAL_INUSE = 0x392,
    IA32_A_PMC0 = 0x4c1,
    IA32_PMC_GP0_CTR = 0x1900, /* from version 6, four MSRs a counter */
    IA32_PMC_GP0_CFG_A = 0x1901,
    IA32_PMC_FX0_CTR = 0x1980,
};

#define CAPABILITY_SMM_FREEZE bit(12)
#define CAPABILITY_FULL_WIDTH bit(13)
#define CAPABILITY_METRICS    bit(15)

/* A hybrid part states only what both types of core have. */
static uint64_t intel_capabilities(const struct pmu *pmu)
{
    const struct config *config = pmu->config;

    if (config->part->version < 3 || config->version < 2)
        return 0;
    return CAPABILITY_FULL_WIDTH | (config->kvm ? 0 : CAPABILITY_SMM_FREEZE) |
           (pmu_has_metrics(pmu) && !config->part->odd_core.type ? CAPABILITY_METRICS : 0) |
           features_capabilities(config);
}

static uint64_t intel_select_bits(const struct config *config)
{
    uint64_t bits = UINT32_MAX;

    if (config->version < 3)
        bits &= ~SELECT_ANY_THREAD;
    if (pebs_format(config) >= 4)
        bits |= SELECT_ADAPTIVE;
    if (config_has_extended_leaf(config))
        bits |= bit(36) | UINT64_C(0xff) << 40; /* EQ, and the second unit mask */
    return bits;
}

static uint64_t intel_fixed_control_bits(const struct pmu *pmu)
{
    const uint64_t adaptive = pebs_format(pmu->config) >= 4 ? bit(32) : 0;
    const uint64_t field = pmu->config->version < 3 ? 0xb : 0xf | adaptive;
    uint64_t bits = 0;

    for (unsigned n = 0; n < 8; n++)
        bits |= pmu->core.fixed & bit(n) ? field << 4 * n : 0;
    return bits;
}

static uint64_t intel_control_bits(const struct pmu *pmu)
{
    return pmu_counters(pmu) | (pmu_has_metrics(pmu) ? GLOBAL_METRICS : 0);
}

static uint64_t intel_status_bits(const struct pmu *pmu)
{
    const uint64_t version = pmu->config->version;

    return intel_control_bits(pmu) | bit(63) | bit(62) | (version >= 3 ? bit(61) : 0) |
           (version >= 4 ? bit(60) | STATUS_FROZEN | bit(58) | bit(55) : 0);
}

static uint64_t intel_in_use(const struct pmu *pmu)
{
    uint64_t used = 0;

    for (unsigned n = 0; n < 16; n++) {
        const uint64_t field = pmu->fixed_control >> 4 * n;

        used |= pmu->select[n] & 0xff ? bit(n) : 0;
        used |= field & 3 ? bit(FIRST_FIXED + n) : 0;
        used |= pmu->select[n] & SELECT_INT || field & 8 ? bit(63) : 0;
    }
    return used;
}

static enum msr_result intel_global_msr(struct pmu *pmu, struct msr_access *access)
{
    const bool v4 = pmu->config->version >= 4;
    uint64_t bits = 0;
    enum msr_result result;

    switch (access->index) {
    case IA32_FIXED_CTR_CTRL:
        return msr_register(access, &pmu->fixed_control, intel_fixed_control_bits(pmu));
    case IA32_PERF_GLOBAL_CTRL:
        return msr_register(access, &pmu->global_control, intel_control_bits(pmu));
    case IA32_PERF_METRICS:
        if (access->write)
            metrics_write(pmu, access->value);
        return pmu_has_metrics(pmu)
                   ? msr_register(access, &(uint64_t){metrics_read(pmu)}, UINT64_MAX)
                   : MSR_FAULT;
    case IA32_PERF_GLOBAL_STATUS:
        return msr_read_only(access, pmu->status);
    case IA32_PERF_GLOBAL_STATUS_RESET:
        result = msr_register(access, &bits, intel_status_bits(pmu));
        pmu->status &= ~bits;
        return result;
    case IA32_PERF_GLOBAL_STATUS_SET:
        result = v4 ? msr_register(access, &bits, intel_status_bits(pmu) & ~bit(63)) : MSR_FAULT;
        pmu->status |= bits;
        return result;
    case IA32_PERF_GLOBAL_INUSE:
        return v4 ? msr_read_only(access, intel_in_use(pmu)) : MSR_FAULT;
    default:
        return MSR_NOT_OURS;
    }
}

/* The oldest way to write a counter takes 32 bits, and extends their sign. */
static enum msr_result intel_narrow_counter(struct pmu *pmu, struct msr_access *access, unsigned n)
{
    if (access->write)
        pmu->value[n] = (uint64_t)(int64_t)(int32_t)access->value & pmu_width_mask(pmu);
    else
        access->value = pmu->value[n];
    return MSR_DONE;
}

enum msr_result intel_msr(struct pmu *pmu, struct msr_access *access)
{
    const struct config *config = pmu->config;
    const uint32_t index = access->index;
    const bool v6 = config->version >= 6;
    const uint32_t legacy = pmu->core.general & (v6 ? 0xff : 0x3ff);
    const bool full_width = intel_capabilities(pmu) & CAPABILITY_FULL_WIDTH;
    unsigned n;

    if (msr_in_bank(index, IA32_PMC0, 1, legacy, &n))
        return intel_narrow_counter(pmu, access, n);
    if ((full_width && msr_in_bank(index, IA32_A_PMC0, 1, legacy, &n)) ||
        (v6 && msr_in_bank(index, IA32_PMC_GP0_CTR, 4, pmu->core.general, &n)))
        return msr_register(access, &pmu->value[n], pmu_width_mask(pmu));
    if (msr_in_bank(index, IA32_PERFEVTSEL0, 1, legacy, &n) ||
        (v6 && msr_in_bank(index, IA32_PMC_GP0_CFG_A, 4, pmu->core.general, &n)))
        return msr_register(access, &pmu->select[n], intel_select_bits(config));
    if (msr_in_bank(index, IA32_FIXED_CTR0, 1, pmu->core.fixed, &n) ||
        (v6 && msr_in_bank(index, IA32_PMC_FX0_CTR, 4, pmu->core.fixed, &n)))
        return msr_register(access, &pmu->value[FIRST_FIXED + n], pmu_width_mask(pmu));

    /* KVM without a PMU still swallows the first two counters. */
    if (config->kvm && !config->version &&
        (msr_in_bank(index, IA32_PMC0, 1, 3, &n) || msr_in_bank(index, IA32_PERFEVTSEL0, 1, 3, &n)))
        return msr_register(access, &(uint64_t){0}, UINT64_MAX);

    if (config->version < 2)
        return MSR_NOT_OURS;
    if (index == IA32_PERF_CAPABILITIES)
        return msr_read_only(access, intel_capabilities(pmu));
    return intel_global_msr(pmu, access);
}
