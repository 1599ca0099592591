/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which part has which features, how it says so, and their joins to the rest of the model. */
#include "pmu.h"

#define MODEL_ICE_LAKE_SERVER 0x6a

enum generation config_generation(const struct config *config)
{
    const struct part *part = config->part;

    if (config->kvm || part->dead || config->version < part->version)
        return GENERATION_NONE;
    if (!config_is_intel(config))
        return !config_is_zen(config)    ? GENERATION_NONE
               : part->version == AMD_V2 ? GENERATION_ZEN4
                                         : GENERATION_ZEN;
    if (part->version >= 6 || part->extended_leaf)
        return part->odd_core.type ? GENERATION_LION_COVE : GENERATION_LATER;
    if (part->version == 5)
        return part->model == MODEL_ICE_LAKE_SERVER ? GENERATION_ICE_LAKE : GENERATION_GOLDEN_COVE;
    return part->version == 4   ? GENERATION_SKYLAKE
           : part->version == 3 ? GENERATION_HASWELL
                                : GENERATION_NONE;
}

void features_reset(struct pmu *pmu)
{
    pmu->lbr.depth = lbr_depth(pmu->config);
    for (unsigned n = 0; n < IBS_LVTS; n++)
        pmu->ibs.lvt[n] = bit(16); /* masked */
}

static uint64_t programmed_counters(const struct pmu *pmu)
{
    uint64_t counters = 0;

    for (unsigned n = 0; n < 16; n++)
        counters |= (pmu->select[n] & 0xff ? bit(n) : 0) |
                    (pmu->fixed_control >> 4 * n & 3 ? bit(FIRST_FIXED + n) : 0);
    return counters;
}

/* A kernel stops a feature in each interrupt. The models stay warm until it frees a counter. */
static void note_use(struct pmu *pmu)
{
    if (lbr_is_on(pmu) || pmu->pebs.enabled || ibs_left(pmu))
        pmu->beside_features = programmed_counters(pmu);
    else if (pmu->beside_features && pmu->beside_features & ~programmed_counters(pmu))
        pmu->beside_features = 0;
}

void features_advance(struct pmu *pmu, const struct work *retired)
{
    note_use(pmu);
    ibs_advance(pmu, retired);
    if (platform_is_slow(pmu))
        pmu->aperf_percent -= retired->instructions * pmu->config->aperf * 3 / 5;
}

/* An instruction that may be sampled retires alone, so that its address and accesses are known. */
static bool features_step(const struct pmu *pmu)
{
    return pebs_armed(pmu) || ibs_left(pmu) == 1;
}

uint64_t features_horizon(const struct pmu *pmu)
{
    return features_step(pmu) ? 1 : ibs_left(pmu) ? ibs_left(pmu) - 1 : pmu->ibs.until_nmi;
}

unsigned features_watch(const struct pmu *pmu)
{
    return (lbr_is_on(pmu) ? WATCH_BRANCHES | WATCH_TAKEN : 0) |
           (ibs_left(pmu) ? WATCH_MEMORY : 0) | (features_step(pmu) ? WATCH_STEPS : 0);
}

uint64_t features_capabilities(const struct config *config)
{
    const enum generation generation = config_generation(config);
    const uint64_t trap_and_registers = bit(6) | bit(7), baseline = bit(14);

    if (generation == GENERATION_NONE)
        return 0;
    return (lbr_is_architectural(config)       ? 0x3f
            : generation == GENERATION_HASWELL ? 4
                                               : 5) |
           trap_and_registers | (uint64_t)(pebs_format(config) ?: 0xf) << 8 |
           (pebs_format(config) >= 4 ? baseline : 0);
}

static void intel_features_cpuid(const struct config *config, uint32_t leaf, uint32_t subleaf,
                                 struct cpuid *regs)
{
    if (leaf == 1) { /* the debug store, with 64-bit fields */
        regs->edx |= 1u << 21;
        regs->ecx |= 1u << 2;
    } else if (leaf == 7 && !subleaf && lbr_is_architectural(config)) {
        regs->edx |= 1u << 19;
    } else if (leaf == 0x1c && lbr_is_architectural(config)) {
        /* Depths of 8, 16 and 32; filters of rings and kinds; mispredictions and kinds. */
        *regs = (struct cpuid){0xb, 0x3, 0x5, 0};
    }
}

static void amd_features_cpuid(const struct config *config, uint32_t leaf, struct cpuid *regs)
{
    const bool zen4 = config_generation(config) == GENERATION_ZEN4;

    if (leaf == 0x80000001) { /* the extended APIC registers; IBS */
        regs->ecx |= 1u << 3 | 1u << 10;
    } else if (leaf == 0x80000007) { /* RAPL */
        regs->edx |= 1u << 14;
    } else if (leaf == 0x8000001b) { /* ops alone, with a 27-bit count, and the check of RIP */
        *regs = (struct cpuid){0xdd | (zen4 ? 1u << 11 : 0), 0, 0, 0};
    } else if (leaf == 0x80000022 && zen4) { /* LbrExtV2, and its freeze on a PMI */
        regs->eax |= 0x6;
        regs->ebx |= lbr_depth(config) << 4;
    }
}

void features_cpuid(const struct pmu *pmu, uint32_t leaf, uint32_t subleaf, struct cpuid *regs)
{
    if (config_generation(pmu->config) == GENERATION_NONE)
        return;
    if (config_is_intel(pmu->config))
        intel_features_cpuid(pmu->config, leaf, subleaf, regs);
    else
        amd_features_cpuid(pmu->config, leaf, regs);
}

enum msr_result features_msr(struct pmu *pmu, struct msr_access *access)
{
    if (config_generation(pmu->config) == GENERATION_NONE)
        return MSR_NOT_OURS;

    enum msr_result result = (config_is_intel(pmu->config) ? pebs_msr : ibs_msr)(pmu, access);
    if (result == MSR_NOT_OURS)
        result = lbr_msr(pmu, access);
    return result == MSR_NOT_OURS ? energy_msr(pmu, access) : result;
}
