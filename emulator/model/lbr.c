/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Branch records: Intel SDM vol. 3B, "Last Branch Records", and AMD APM vol. 2, LbrExtV2. */
#include "pmu.h"

#include <string.h>

#define MSR_LBR_SELECT     0x1c8
#define MSR_LBR_TOP        0x1c9
#define MSR_LBR_FROM       0x680
#define MSR_LBR_TO         0x6c0
#define MSR_LBR_INFO       0xdc0
#define ARCH_LBR_INFO      0x1200
#define ARCH_LBR_CTL       0x14ce
#define ARCH_LBR_DEPTH     0x14cf
#define ARCH_LBR_FROM      0x1500
#define ARCH_LBR_TO        0x1600
#define MSR_AMD_LBR_SELECT 0xc000010e
#define MSR_AMD_DEBUG_EXT  0xc000010f
#define MSR_AMD_LBR_FROM   0xc0010300

#define DEBUGCTL_LBR        bit(0)
#define DEBUGCTL_FREEZE_LBR bit(11)
#define AMD_LBR_ENABLE      bit(6)
#define LBR_MISPREDICTED    bit(63)
#define AMD_LBR_VALID       bit(63)

/* The bit that suppresses it in a select, the one that records it in the architectural control,
 * and its type in an architectural record. */
static const struct {
    uint8_t suppress, record, type;
} lbr_kinds[] = {
    [BRANCH_CONDITIONAL] = {2, 16, 0},   [BRANCH_JUMP] = {7, 17, 2},
    [BRANCH_INDIRECT_JUMP] = {6, 18, 1}, [BRANCH_CALL] = {3, 19, 4},
    [BRANCH_INDIRECT_CALL] = {4, 20, 3}, [BRANCH_RETURN] = {5, 21, 5},
    [BRANCH_FAR] = {8, 22, 8},
};

unsigned lbr_depth(const struct config *config)
{
    const enum generation generation = config_generation(config);

    if (generation == GENERATION_NONE || generation == GENERATION_ZEN)
        return 0;
    return generation == GENERATION_HASWELL || generation == GENERATION_ZEN4 ? 16 : 32;
}

bool lbr_is_architectural(const struct config *config)
{
    return config_is_intel(config) && config_generation(config) >= GENERATION_GOLDEN_COVE;
}

static bool lbr_is_a_ring(const struct config *config)
{
    return config_is_intel(config) && !lbr_is_architectural(config);
}

bool lbr_is_on(const struct pmu *pmu)
{
    if (!pmu->lbr.depth)
        return false;
    if (lbr_is_a_ring(pmu->config))
        return pmu->debugctl & DEBUGCTL_LBR;
    return pmu->lbr.control & (config_is_intel(pmu->config) ? 1 : AMD_LBR_ENABLE);
}

void lbr_freeze(struct pmu *pmu)
{
    if (!pmu->lbr.depth || !(pmu->debugctl & DEBUGCTL_FREEZE_LBR))
        return;
    if (config_is_intel(pmu->config) && pmu->config->version < 4)
        pmu->debugctl &= ~DEBUGCTL_LBR;
    else
        pmu->status |= STATUS_BRANCHES_FROZEN;
}

static struct lbr_entry lbr_encode(const struct config *config, uint64_t from, uint64_t to,
                                   enum branch_kind kind, bool mispredicted)
{
    const uint64_t missed = mispredicted ? LBR_MISPREDICTED : 0;

    if (!config_is_intel(config))
        return (struct lbr_entry){(from & low_bits(63)) | missed,
                                  (to & low_bits(61)) | AMD_LBR_VALID, kind == BRANCH_CONDITIONAL};
    if (config_generation(config) == GENERATION_HASWELL)
        return (struct lbr_entry){(from & low_bits(61)) | missed, to, 0};
    return (struct lbr_entry){
        from, to,
        missed | (lbr_is_architectural(config) ? (uint64_t)lbr_kinds[kind].type << 56 : 0)};
}

/* The filter goes by the ring in which a branch ends. No cycles are counted between branches. */
void lbr_branch(struct pmu *pmu, uint64_t from, uint64_t to, enum branch_kind kind,
                bool mispredicted)
{
    struct lbr *lbr = &pmu->lbr;
    const bool user = kind == BRANCH_FAR && (from ^ to) & bit(63) ? !(to & bit(63)) : pmu->user;
    const bool wanted =
        lbr_is_architectural(pmu->config)
            ? lbr->control & bit(1 + user) && lbr->control & bit(lbr_kinds[kind].record)
            : !(lbr->select & (bit(user) | bit(lbr_kinds[kind].suppress)));

    if (!wanted || !lbr_is_on(pmu) || pmu->status & STATUS_BRANCHES_FROZEN)
        return;
    lbr->top = (lbr->top + 1) % lbr->depth;
    lbr->entries[lbr->top] = lbr_encode(pmu->config, from, to, kind, mispredicted);
}

static unsigned lbr_index_of_age(const struct lbr *lbr, unsigned age)
{
    return (unsigned)((lbr->top + lbr->depth - age) % lbr->depth);
}

struct lbr_entry lbr_entry_of_age(const struct pmu *pmu, unsigned age)
{
    return age < pmu->lbr.depth ? pmu->lbr.entries[lbr_index_of_age(&pmu->lbr, age)]
                                : (struct lbr_entry){0};
}

static enum msr_result lbr_entry_msr(struct pmu *pmu, struct msr_access *access, uint32_t from,
                                     uint32_t to, uint32_t info, uint32_t stride)
{
    struct lbr *lbr = &pmu->lbr;
    const uint32_t banks[] = {from, to, info};
    unsigned n;

    for (unsigned word = 0; word < (info ? 3 : 2); word++) {
        if (!msr_in_bank(access->index, banks[word], stride, (uint32_t)low_bits(lbr->depth), &n))
            continue;
        struct lbr_entry *entry =
            &lbr->entries[lbr_is_a_ring(pmu->config) ? n : lbr_index_of_age(lbr, n)];
        return msr_register(access,
                            word == 0   ? &entry->from
                            : word == 1 ? &entry->to
                                        : &entry->info,
                            UINT64_MAX);
    }
    return MSR_NOT_OURS;
}

static enum msr_result lbr_depth_msr(struct lbr *lbr, struct msr_access *access)
{
    if (access->write && access->value != 8 && access->value != 16 && access->value != 32)
        return MSR_FAULT;
    if (access->write) {
        memset(lbr->entries, 0, sizeof lbr->entries);
        lbr->top = 0;
    }
    return msr_register(access, &lbr->depth, UINT64_MAX);
}

/* AMD names the first of two fused instructions. Here a DEC of a register fuses, and no other. */
static enum msr_result lbr_amd_entry_msr(struct pmu *pmu, struct msr_access *access)
{
    const uint32_t nth = access->index - MSR_AMD_LBR_FROM;
    const enum msr_result result =
        lbr_entry_msr(pmu, access, MSR_AMD_LBR_FROM, MSR_AMD_LBR_FROM + 1, 0, 2);
    const uint64_t from = (uint64_t)((int64_t)(access->value << 1) >> 1);
    uint8_t before[3];

    if (result == MSR_DONE && !access->write && nth % 2 == 0 && from &&
        lbr_entry_of_age(pmu, nth / 2).info &&
        machine_access(pmu, from - sizeof before, before, sizeof before, false) &&
        before[1] == 0xff && before[2] >> 3 == 0x19)
        access->value -= before[0] >> 1 == 0x24 ? 3 : 2; /* with REX.W, or without */
    return result;
}

enum msr_result lbr_msr(struct pmu *pmu, struct msr_access *access)
{
    struct lbr *lbr = &pmu->lbr;
    const uint32_t index = access->index;

    if (!lbr->depth)
        return MSR_NOT_OURS;
    if (!config_is_intel(pmu->config))
        return index == MSR_AMD_LBR_SELECT  ? msr_register(access, &lbr->select, 0x1ff)
               : index == MSR_AMD_DEBUG_EXT ? msr_register(access, &lbr->control, AMD_LBR_ENABLE)
                                            : lbr_amd_entry_msr(pmu, access);
    if (lbr_is_architectural(pmu->config))
        return index == ARCH_LBR_CTL ? msr_register(access, &lbr->control, 0x7f0007)
               : index == ARCH_LBR_DEPTH
                   ? lbr_depth_msr(lbr, access)
                   : lbr_entry_msr(pmu, access, ARCH_LBR_FROM, ARCH_LBR_TO, ARCH_LBR_INFO, 1);
    /* Bit 9 of the select asks for a call stack, which is not modelled. */
    return index == MSR_LBR_SELECT ? msr_register(access, &lbr->select, 0x3ff)
           : index == MSR_LBR_TOP  ? msr_register(access, &lbr->top, lbr->depth - 1)
                                   : lbr_entry_msr(pmu, access, MSR_LBR_FROM, MSR_LBR_TO,
                                                  lbr->depth == 32 ? MSR_LBR_INFO : 0, 1);
}
