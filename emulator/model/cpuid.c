/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part's identity and PMU leaves. The instruction set stays the emulator's. */
#include "pmu.h"

#include <string.h>

#define LEAF_HYPERVISOR 0x40000000
#define LEAF_MODEL      0x40000100
#define LEAF_EVENTS     0x40000101
#define LEAF_EXTENDED   0x80000000
#define LEAF_BRAND      0x80000002

#define CPUID_FLAG(n, condition) ((condition) ? 1u << (n) : 0)

/* In leaf 0x80000001. AMD repeats most of leaf 1's EDX there. */
#define INTEL_EXTENDED_ECX 0x00000121 /* LAHF, LZCNT, PREFETCHW */
#define INTEL_EXTENDED_EDX 0x2c100800 /* SYSCALL, NX, 1 GiB pages, RDTSCP, long mode */

static uint32_t max_basic_leaf(const struct pmu *pmu)
{
    const struct config *config = pmu->config;
    const uint32_t version = config_is_intel(config) ? config->part->version : 0;

    if (pmu->misc_enable & MISC_ENABLE_LIMIT_CPUID)
        return 2;
    if (config->max_leaf != AS_PART)
        return (uint32_t)config->max_leaf;
    if (config_has_extended_leaf(config))
        return 0x23;
    if (lbr_is_architectural(config))
        return 0x20;
    return version >= 5 ? 0x1b : version == 4 ? 0x16 : 0xd;
}

static uint32_t max_extended_leaf(const struct config *config)
{
    return LEAF_EXTENDED + (config_is_intel(config)           ? 0x8
                            : config->part->version == AMD_V2 ? 0x22
                            : config_is_zen(config)           ? 0x1b
                                                              : 0xa);
}

uint32_t pmu_cpuid_leaf(const struct pmu *pmu, uint32_t leaf)
{
    if (leaf <= max_basic_leaf(pmu) || leaf >> 28 == LEAF_HYPERVISOR >> 28 ||
        (leaf >= LEAF_EXTENDED && leaf <= max_extended_leaf(pmu->config)))
        return leaf;
    /* Past the end Intel answers with its highest basic leaf, and AMD with zeros. */
    return config_is_intel(pmu->config) ? max_basic_leaf(pmu) : CPUID_NO_LEAF;
}

static uint32_t four_letters(const char *text)
{
    uint32_t word;

    memcpy(&word, text, sizeof word);
    return GUINT32_FROM_LE(word);
}

static struct cpuid signature(uint32_t max_leaf, const char text[12])
{
    return (struct cpuid){max_leaf, four_letters(text), four_letters(text + 4),
                          four_letters(text + 8)};
}

static struct cpuid vendor_leaf(const struct config *config, uint32_t max_leaf)
{
    static const char *const names[] = {
        [VENDOR_INTEL] = "GenuineIntel",
        [VENDOR_AMD] = "AuthenticAMD",
        [VENDOR_HYGON] = "HygonGenuine",
    };
    const struct cpuid regs = signature(max_leaf, names[config->part->vendor]);

    return (struct cpuid){regs.eax, regs.ebx, regs.edx, regs.ecx};
}

static struct cpuid brand_leaf(const struct part *part, uint32_t n)
{
    char brand[48] = {0};

    g_strlcpy(brand, part->brand, sizeof brand);
    return signature(four_letters(brand + 16 * n), brand + 16 * n + 4);
}

static uint32_t family_model_stepping(const struct part *part)
{
    const uint32_t base = MIN(part->family, 0xf);

    return (part->family - base) << 20 | (part->model >> 4) << 16 | base << 8 |
           (part->model & 0xf) << 4 | part->stepping;
}

static struct cpuid events_leaf(const struct config *config, uint32_t n)
{
    const struct event *event = pmu_event(config, n);
    uint32_t count = 0;

    while (pmu_event(config, count))
        count++;
    if (!event)
        return (struct cpuid){count, 0, 0, 0};
    return (struct cpuid){count, event->code, event->umask, event->umask_matters};
}

static uint32_t before_first_hole(uint32_t mask)
{
    return (uint32_t)__builtin_ctz(~mask);
}

/* Leaf 0xA is the same on every CPU, so on a hybrid it has what both core types share. */
static struct cpuid intel_pmu_leaf(const struct config *config)
{
    const struct core even = config_core(config, 0), odd = config_core(config, 1);
    /* Older systems reach counters through the legacy MSRs, which end at eight. */
    const uint32_t general = even.general & odd.general & 0xff, fixed = even.fixed & odd.fixed;
    const uint32_t version = (uint32_t)config->version, width = (uint32_t)config->width;
    const uint32_t events = version >= 5 && fixed & 8 ? 8 : 7;
    struct cpuid regs = {0};

    if (version >= 1)
        regs.eax = version | before_first_hole(general) << 8 | width << 16 | events << 24;
    if (version >= 2 && !config->part->hides_fixed)
        regs.edx = before_first_hole(fixed) | width << 5 | CPUID_FLAG(15, version >= 5);
    if (version >= 5)
        regs.ecx = fixed;
    return regs;
}

static struct cpuid intel_pmu_extended_leaf(const struct pmu *pmu, uint32_t subleaf)
{
    switch (subleaf) {
    case 0: /* subleaves 0, 1 and 3; the second unit mask and EQ */
        return (struct cpuid){0xb, 0x3, 0, 0};
    case 1:
        return (struct cpuid){pmu->core.general, pmu->core.fixed, 0, 0};
    case 3: /* the architectural events present */
        return (struct cpuid){pmu->core.fixed & 8 ? 0xff : 0x7f, 0, 0, 0};
    default:
        return (struct cpuid){0};
    }
}

static void intel_cpuid(struct pmu *pmu, uint32_t leaf, uint32_t subleaf, struct cpuid *regs)
{
    const struct config *config = pmu->config;
    const struct part *part = config->part;

    switch (leaf) {
    case 1: /* SpeedStep; IA32_PERF_CAPABILITIES */
        regs->ecx |= CPUID_FLAG(7, !config->kvm) | CPUID_FLAG(15, config->version >= 2);
        pmu->microcode = (uint64_t)part->microcode << 32;
        break;
    case 6: /* turbo; HWP */
        if (!config->kvm)
            regs->eax |= CPUID_FLAG(1, part->version >= 3) | CPUID_FLAG(7, part->version >= 4);
        break;
    case 7:
        if (subleaf == 0) {
            regs->eax = MAX(regs->eax, config_has_extended_leaf(config));
            regs->edx |= CPUID_FLAG(13, config->tsx_force_abort) |
                         CPUID_FLAG(15, part->odd_core.type) | CPUID_FLAG(29, config->x2apic);
        } else if (subleaf == 1) {
            regs->eax |= CPUID_FLAG(8, config_has_extended_leaf(config));
        }
        break;
    case 0xa:
        *regs = intel_pmu_leaf(config);
        break;
    case 0x15: /* the crystal also drives the APIC timer, at 1 GHz; Skylake omits its rate */
        if (config->tsc_is_1ghz)
            *regs = (struct cpuid){2, 2, part->version >= 5 ? 1000000000 : 0, 0};
        break;
    case 0x16:
        if (config->tsc_is_1ghz)
            *regs = (struct cpuid){1000, 1000, 100, 0};
        break;
    case 0x1a:
        regs->eax = (uint32_t)pmu->core.type << 24;
        break;
    case 0x23:
        if (config_has_extended_leaf(config))
            *regs = intel_pmu_extended_leaf(pmu, subleaf);
        break;
    case LEAF_EXTENDED:
        *regs = (struct cpuid){max_extended_leaf(config), 0, 0, 0};
        break;
    case LEAF_EXTENDED + 1:
        *regs =
            (struct cpuid){0, 0, regs->ecx & INTEL_EXTENDED_ECX, regs->edx & INTEL_EXTENDED_EDX};
        break;
    default:
        break;
    }
}

static void amd_cpuid(const struct pmu *pmu, uint32_t leaf, struct cpuid *regs)
{
    const struct config *config = pmu->config;

    switch (leaf) {
    case LEAF_EXTENDED:
        *regs = vendor_leaf(config, max_extended_leaf(config));
        break;
    case LEAF_EXTENDED + 1:
        regs->eax = family_model_stepping(config->part);
        regs->ecx |= CPUID_FLAG(23, config->version >= AMD_CORE);
        break;
    case LEAF_EXTENDED + 0x21: /* LFENCE always serializes; prefetcher control */
        regs->eax = CPUID_FLAG(2, true) | CPUID_FLAG(13, !config->kvm);
        break;
    case LEAF_EXTENDED + 0x22:
        if (config->version >= AMD_V2)
            *regs = (struct cpuid){1, before_first_hole(pmu->core.general), 0, 0};
        break;
    default:
        break;
    }
}

void pmu_cpuid(struct pmu *pmu, uint32_t leaf, uint32_t subleaf, struct cpuid *regs)
{
    const struct config *config = pmu->config;

    switch (leaf) {
    case 0:
        *regs = vendor_leaf(config, max_basic_leaf(pmu));
        break;
    case 1:
        regs->eax = family_model_stepping(config->part);
        regs->ecx |= CPUID_FLAG(21, platform_has_x2apic(config));
        break;
    case 6:
        regs->ecx |= CPUID_FLAG(0, platform_has_aperf(config));
        break;
    case LEAF_HYPERVISOR:
        if (config->kvm)
            *regs = signature(LEAF_HYPERVISOR + 1, "KVMKVMKVM\0\0");
        break;
    case LEAF_MODEL:
        *regs = signature(LEAF_EVENTS, "baremeterPMU");
        break;
    case LEAF_EVENTS:
        *regs = events_leaf(config, subleaf);
        break;
    case LEAF_BRAND ... LEAF_BRAND + 2:
        *regs = brand_leaf(config->part, leaf - LEAF_BRAND);
        break;
    case LEAF_EXTENDED + 7: /* invariant TSC */
        regs->edx |= CPUID_FLAG(8, !config_is_intel(config) || config->part->version >= 3);
        break;
    default:
        break;
    }

    if (config_is_intel(config))
        intel_cpuid(pmu, leaf, subleaf, regs);
    else
        amd_cpuid(pmu, leaf, regs);
    features_cpuid(pmu, leaf, subleaf, regs);
}
