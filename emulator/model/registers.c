/* SPDX-License-Identifier: GPL-2.0-or-later */
/* RDMSR, WRMSR and RDPMC: what both vendors share, and the trace. */
#include "pmu.h"

#include <inttypes.h>

#define RDPMC_FIXED   (1u << 30)
#define RDPMC_METRICS (1u << 29)

enum msr_result msr_register(struct msr_access *access, uint64_t *reg, uint64_t writable)
{
    if (!access->write)
        access->value = *reg;
    else if (access->value & ~writable)
        return MSR_FAULT;
    else
        *reg = access->value;
    return MSR_DONE;
}

enum msr_result msr_read_only(struct msr_access *access, uint64_t value)
{
    return access->write ? MSR_FAULT : msr_register(access, &value, 0);
}

bool msr_in_bank(uint32_t index, uint32_t first, uint32_t stride, uint32_t mask, unsigned *n)
{
    *n = (index - first) / stride;
    return (index - first) % stride == 0 && *n < 32 && mask & bit(*n);
}

void pmu_trace(const struct pmu *pmu, const char *what, uint32_t index, uint64_t value, bool fault)
{
    if (pmu->config->trace)
        fprintf(pmu->config->trace, "%u %s 0x%" PRIx32 " 0x%" PRIx64 "%s\n", pmu->cpu, what, index,
                value, fault ? " #GP" : "");
}

enum msr_result pmu_msr(struct pmu *pmu, struct msr_access *access)
{
    enum msr_result result = (config_is_intel(pmu->config) ? intel_msr : amd_msr)(pmu, access);

    if (result == MSR_DONE && !access->write && pmu->config->part->dead)
        access->value = 0;
    if (result == MSR_NOT_OURS)
        result = features_msr(pmu, access);
    if (result == MSR_NOT_OURS)
        result = platform_msr(pmu, access);
    if (result != MSR_NOT_OURS)
        pmu_trace(pmu, access->write ? "wrmsr" : "rdmsr", access->index, access->value,
                  result == MSR_FAULT);
    return result;
}

bool pmu_rdpmc(struct pmu *pmu, uint32_t index, uint64_t *value)
{
    const uint32_t n = index & ~RDPMC_FIXED;
    const uint32_t counter = n + (index & RDPMC_FIXED ? FIRST_FIXED : 0);
    const uint64_t metrics = metrics_read(pmu), *source = NULL;

    if (index == RDPMC_METRICS && pmu_has_metrics(pmu))
        source = &metrics;
    else if (n < FIRST_FIXED && pmu_counters(pmu) & bit(counter))
        source = &pmu->value[counter];

    *value = source && !pmu->config->part->dead ? *source : 0;
    pmu_trace(pmu, "rdpmc", index, *value, !source);
    return source;
}
