/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The MSRs around the PMU that a measuring kernel, Linux or firmware touches. */
#include "pmu.h"

enum {
    SMI_COUNT = 0x34,
    CORE_THREAD_COUNT = 0x35,
    MICROCODE_REVISION = 0x8b,
    XAPIC_DISABLE_STATUS = 0xbd,
    MPERF = 0xe7,
    APERF = 0xe8,
    ARCH_CAPABILITIES = 0x10a,
    TSX_FORCE_ABORT = 0x10f,
    PERF_STATUS = 0x198,
    PERF_CTL = 0x199,
    MISC_ENABLE = 0x1a0,
    DEBUGCTL = 0x1d9,
    PM_ENABLE = 0x770,
};

#define MISC_ENABLE_FAST_STRINGS bit(0)
#define MISC_ENABLE_PMU          bit(7)
#define MISC_ENABLE_NO_BTS       bit(11)
#define MISC_ENABLE_NO_PEBS      bit(12)
#define ARCH_CAP_XAPIC_DISABLE   bit(21)

#define LOWEST_RATIO 0x400 /* as a request; the highest is 10 */

#define ANY_BITS  UINT64_MAX
#define READ_ONLY 0

/* An MSR that holds a value and has no effect. */
struct stored_msr {
    uint32_t index;
    uint32_t since; /* Intel: the part's PMU version; AMD: its family */
    uint64_t writable, initial;
    bool not_in_kvm;
};

static const struct stored_msr intel_stored[] = {
    {0x17, 1, READ_ONLY, 0, false},              /* platform ID */
    {0x2a, 1, ANY_BITS, 0, false},               /* power-on configuration */
    {0x3a, 1, READ_ONLY, 1, false},              /* feature control, locked */
    {0xce, 3, READ_ONLY, 0xa0000000a00, false},  /* platform info: 1 GHz */
    {0xe2, 3, ANY_BITS, 0, true},                /* C-state configuration */
    {0x199, 1, 0x10000ffff, 0xa00, false},       /* P-state request */
    {0x1a4, 3, 0x2f, 0, true},                   /* prefetchers */
    {0x1a6, 3, ANY_BITS, 0, true},               /* offcore response 0 */
    {0x1a7, 3, ANY_BITS, 0, true},               /* offcore response 1 */
    {0x1aa, 3, ANY_BITS, 0, true},               /* power management */
    {0x1ad, 3, ANY_BITS, 0x0a0a0a0a, true},      /* turbo ratios */
    {0x1fc, 3, ANY_BITS, 0, false},              /* power control */
    {0x3f6, 3, 0xffff, 0, true},                 /* load latency threshold */
    {0x3f7, 4, 0x7fffff1f, 0, true},             /* front-end event */
    {0x770, 4, 1, 0, true},                      /* HWP enable */
    {0x771, 4, READ_ONLY, 0x010a0a0a, true},     /* HWP capabilities */
    {0x773, 4, 0xf, 0, true},                    /* HWP interrupts */
    {0x774, 4, 0x7ffffffffff, 0x8000ff01, true}, /* HWP request */
    {0x777, 4, 0x3d, 0, true},                   /* HWP status */
};

static const struct stored_msr amd_stored[] = {
    {0xc0000108, 0x19, 0x2f, 0, true},            /* prefetchers */
    {0xc0010010, 0x10, ANY_BITS, 0, false},       /* SYSCFG */
    {0xc0010015, 0x10, ANY_BITS, 1 << 24, false}, /* HWCR: the TSC runs at P0 */
    {0xc001001a, 0x10, ANY_BITS, 0, true},        /* top of memory */
    {0xc001001d, 0x10, ANY_BITS, 0, true},        /* the same, above 4 GiB */
    {0xc001001f, 0x10, ANY_BITS, 0, false},       /* northbridge configuration */
    {0xc0010048, 0x10, ANY_BITS, 0, false},       /* machine check mask 4 */
    {0xc0010055, 0x10, ANY_BITS, 0, false},       /* interrupt pending */
    {0xc0010058, 0x10, ANY_BITS, 0, false},       /* MMIO configuration base */
    {0xc0010061, 0x10, READ_ONLY, 0, true},       /* P-state limit */
    {0xc0010062, 0x10, 7, 0, true},               /* P-state control */
    {0xc0010063, 0x10, READ_ONLY, 0, true},       /* P-state status */
    {0xc0010112, 0x10, ANY_BITS, 0, false},       /* SMM base */
    {0xc0010114, 0x10, 0x1f, 0, false},           /* VM_CR */
    {0xc0011020, 0x10, ANY_BITS, 0, false},       /* load-store configuration */
    {0xc0011021, 0x10, ANY_BITS, 0, false},       /* instruction cache configuration */
    {0xc0011022, 0x10, ANY_BITS, 0, false},       /* data cache configuration */
    {0xc0011029, 0x10, ANY_BITS, 0, false},       /* DE_CFG: bit 1 makes LFENCE serialize */
    {0xc001102a, 0x10, ANY_BITS, 0, false},       /* bus unit configuration */
};

_Static_assert(G_N_ELEMENTS(intel_stored) <= STORED_MSRS && G_N_ELEMENTS(amd_stored) <= STORED_MSRS,
               "raise STORED_MSRS");

static const struct stored_msr *stored_msr_at(const struct config *config, unsigned n)
{
    if (config_is_intel(config))
        return n < G_N_ELEMENTS(intel_stored) ? &intel_stored[n] : NULL;
    return n < G_N_ELEMENTS(amd_stored) ? &amd_stored[n] : NULL;
}

static unsigned stored_place(const struct config *config, uint32_t index)
{
    unsigned n = 0;

    while (stored_msr_at(config, n)->index != index)
        n++;
    return n;
}

uint64_t platform_stored(const struct pmu *pmu, uint32_t index)
{
    return pmu->stored[stored_place(pmu->config, index)];
}

bool platform_is_slow(const struct pmu *pmu)
{
    return pmu->config->slow_clock && !platform_stored(pmu, PM_ENABLE) &&
           platform_stored(pmu, PERF_CTL) <= LOWEST_RATIO;
}

bool platform_has_aperf(const struct config *config)
{
    return !config->kvm && (config_is_intel(config) || config->part->family >= 0x15);
}

bool platform_has_x2apic(const struct config *config)
{
    return config->x2apic || config->part->version >= (config_is_intel(config) ? 3 : AMD_V2);
}

void platform_reset(struct pmu *pmu)
{
    const struct config *config = pmu->config;
    const struct stored_msr *msr;

    for (unsigned n = 0; (msr = stored_msr_at(config, n)); n++)
        pmu->stored[n] = msr->initial;
    if (config->slow_clock)
        pmu->stored[stored_place(config, PERF_CTL)] = LOWEST_RATIO;
    pmu->misc_enable = MISC_ENABLE_FAST_STRINGS | MISC_ENABLE_NO_BTS |
                       (pebs_format(config) ? 0 : MISC_ENABLE_NO_PEBS) |
                       (config->version ? MISC_ENABLE_PMU : 0) |
                       (config->limit_cpuid ? MISC_ENABLE_LIMIT_CPUID : 0);
}

static enum msr_result access_stored_msr(struct pmu *pmu, struct msr_access *access)
{
    const struct config *config = pmu->config;
    const uint32_t generation =
        config_is_intel(config) ? config->part->version : config->part->family;
    const struct stored_msr *msr;

    for (unsigned n = 0; (msr = stored_msr_at(config, n)); n++) {
        if (msr->index != access->index || generation < msr->since ||
            (config->kvm && msr->not_in_kvm))
            continue;
        if (msr->writable == READ_ONLY)
            return msr_read_only(access, pmu->stored[n]);
        return msr_register(access, &pmu->stored[n], msr->writable);
    }
    return MSR_NOT_OURS;
}

static enum msr_result intel_platform_msr(struct pmu *pmu, struct msr_access *access)
{
    const struct config *config = pmu->config;
    const uint64_t fixed_bits = MISC_ENABLE_PMU | MISC_ENABLE_NO_BTS | MISC_ENABLE_NO_PEBS;
    const uint64_t misc_enable = pmu->misc_enable;

    switch (access->index) {
    case SMI_COUNT:
        return config->part->version >= 3 ? msr_read_only(access, pmu->smis) : MSR_FAULT;
    case MICROCODE_REVISION: /* CPUID 1 loads it */
        return msr_register(access, &pmu->microcode, ANY_BITS);
    case ARCH_CAPABILITIES:
        return config->x2apic ? msr_read_only(access, ARCH_CAP_XAPIC_DISABLE) : MSR_FAULT;
    case XAPIC_DISABLE_STATUS:
        return config->x2apic ? msr_read_only(access, 1) : MSR_FAULT;
    case TSX_FORCE_ABORT:
        return config->tsx_force_abort ? msr_register(access, &pmu->force_abort, 1) : MSR_FAULT;
    case MISC_ENABLE:
        msr_register(access, &pmu->misc_enable, ANY_BITS);
        pmu->misc_enable = (pmu->misc_enable & ~fixed_bits) | (misc_enable & fixed_bits);
        return MSR_DONE;
    case DEBUGCTL:
        return msr_register(access, &pmu->debugctl,
                            config->version < 2   ? 0x3
                            : config->version < 3 ? 0x1803
                                                  : 0x7803);
    default:
        return access_stored_msr(pmu, access);
    }
}

static enum msr_result amd_platform_msr(struct pmu *pmu, struct msr_access *access)
{
    switch (access->index) {
    case SMI_COUNT: /* Intel's, but QEMU would answer */
    case CORE_THREAD_COUNT:
    case PERF_STATUS:
    case MISC_ENABLE:
        return MSR_FAULT;
    case MICROCODE_REVISION:
        return msr_register(access, &(uint64_t){pmu->config->part->microcode}, ANY_BITS);
    case DEBUGCTL:
        return msr_register(access, &pmu->debugctl, 0x3f | (lbr_depth(pmu->config) ? bit(11) : 0));
    default:
        return access_stored_msr(pmu, access);
    }
}

enum msr_result platform_msr(struct pmu *pmu, struct msr_access *access)
{
    if (access->index == MPERF && platform_has_aperf(pmu->config))
        return msr_register(access, &pmu->mperf, ANY_BITS);
    if (access->index == APERF && platform_has_aperf(pmu->config)) {
        if (access->write)
            pmu->aperf_percent = access->value * 100;
        else
            access->value = pmu->aperf_percent / 100;
        return MSR_DONE;
    }
    return (config_is_intel(pmu->config) ? intel_platform_msr : amd_platform_msr)(pmu, access);
}
