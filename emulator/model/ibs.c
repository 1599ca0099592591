/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * IBS of ops: AMD APM vol. 2, "Instruction-Based Sampling". An op and a cycle are each an
 * instruction. It knows no rings, and interrupts through one of the APIC's extended entries.
 */
#include "pmu.h"

#define MSR_IBS_FETCH_CTL 0xc0011030
#define MSR_IBS_OP_CTL    0xc0011033
#define MSR_IBS_OP_RIP    0xc0011034
#define MSR_IBS_OP_DATA   0xc0011035
#define MSR_IBS_LINEAR    0xc0011038
#define MSR_IBS_PHYSICAL  0xc0011039
#define MSR_IBS_CONTROL   0xc001103a

#define IBS_ENABLE  bit(17)
#define IBS_VALID   bit(18)
#define IBS_COUNT   (low_bits(27) << 32)
#define IBS_OP_BITS (IBS_COUNT | low_bits(27))

#define IBS_LVT 1 /* the entry that firmware has chosen */

#define APIC_EXTENDED_FEATURES 0x40
#define APIC_EXTENDED_LVT      0x50

static uint64_t ibs_count(const struct ibs *ibs)
{
    return (ibs->control & IBS_COUNT) >> 32;
}

uint64_t ibs_left(const struct pmu *pmu)
{
    const uint64_t control = pmu->ibs.control, count = ibs_count(&pmu->ibs);
    const uint64_t period = (control & 0xffff) << 4 | (control & low_bits(7) << 20);

    if ((control & (IBS_ENABLE | IBS_VALID)) != IBS_ENABLE || !period)
        return 0;
    return period > count ? period - count : 1;
}

static void ibs_note_access(struct pmu *pmu, const struct work *op)
{
    const bool load = op->reached[ACCESS_LOAD][LEVEL_L1];
    const struct access *access = &pmu->step.access[load ? ACCESS_LOAD : ACCESS_STORE];
    const uint64_t in_l3 = config_generation(pmu->config) == GENERATION_ZEN4 ? 1 : 2, in_memory = 3;
    struct ibs *ibs = &pmu->ibs;

    ibs->data[1] = ibs->data[2] = 0;
    if (!load && !op->reached[ACCESS_STORE][LEVEL_L1])
        return;
    ibs->address = access->address;
    ibs->data[2] = bit(load ? 0 : 1) | bit(17) | (access->tlb_miss ? bit(2) | bit(3) : 0) |
                   (access->level > LEVEL_L1 ? bit(7) : 0) |
                   (access->level > LEVEL_L2 ? bit(20) : 0) |
                   (load ? (uint64_t)level_latency(access->level) << 32 : 0);
    if (load && access->level > LEVEL_L2)
        ibs->data[1] = access->level == LEVEL_LLC ? in_l3 : in_memory;
}

static void ibs_interrupt(struct pmu *pmu)
{
    const uint64_t masked_and_mode = bit(16) | 0x700, nmi = 0x400;

    pmu->ibs.nmi |= !pmu->config->no_ibs_lvt && (pmu->ibs.lvt[IBS_LVT] & masked_and_mode) == nmi;
}

void ibs_advance(struct pmu *pmu, const struct work *retired)
{
    struct ibs *ibs = &pmu->ibs;
    const uint64_t left = ibs_left(pmu), instructions = retired->instructions;

    if (ibs->until_nmi && !(ibs->until_nmi -= MIN(ibs->until_nmi, instructions)))
        ibs_interrupt(pmu);
    if (instructions < left)
        ibs->control += instructions << 32;
    if (instructions < left || !left)
        return;

    /* The count starts again from seven random bits. */
    ibs->control = (ibs->control & ~IBS_COUNT) | IBS_VALID | (pmu->mperf & 0x7f) << 32;
    ibs->rip = pmu->step.ip;
    ibs->data[0] = retired->branches ? bit(37) : 0;
    ibs_note_access(pmu, retired);
    pmu_trace(pmu, "ibs", IBS_LVT, ibs->rip, false);
    if (!(ibs->until_nmi = pmu->config->skid))
        ibs_interrupt(pmu);
}

enum msr_result ibs_msr(struct pmu *pmu, struct msr_access *access)
{
    struct ibs *ibs = &pmu->ibs;

    switch (access->index) {
    case MSR_IBS_FETCH_CTL: /* fetches are not sampled, as CPUID says */
        return msr_register(access, &ibs->fetch_control, UINT64_MAX);
    case MSR_IBS_OP_CTL:
        return msr_register(access, &ibs->control, IBS_OP_BITS);
    case MSR_IBS_OP_RIP:
        return msr_register(access, &ibs->rip, UINT64_MAX);
    case MSR_IBS_OP_DATA ... MSR_IBS_OP_DATA + 2:
        return msr_register(access, &ibs->data[access->index - MSR_IBS_OP_DATA], UINT64_MAX);
    case MSR_IBS_LINEAR:
        return msr_register(access, &ibs->address, UINT64_MAX);
    case MSR_IBS_PHYSICAL:
        return msr_read_only(access, 0);
    case MSR_IBS_CONTROL:
        return msr_read_only(access, pmu->config->no_ibs_lvt ? 0 : bit(8) | IBS_LVT);
    default:
        return MSR_NOT_OURS;
    }
}

enum msr_result ibs_apic_register(struct pmu *pmu, uint32_t reg, struct msr_access *access)
{
    if (config_generation(pmu->config) < GENERATION_ZEN)
        return MSR_NOT_OURS;
    if (reg == APIC_EXTENDED_FEATURES)
        return msr_read_only(access, IBS_LVTS << 16);
    if (reg - APIC_EXTENDED_LVT < IBS_LVTS)
        return msr_register(access, &pmu->ibs.lvt[reg - APIC_EXTENDED_LVT], 0x117ff);
    return MSR_NOT_OURS;
}
