/* Hands the sampling counters and their rings to shortcut_irq.S, and takes them back. */
#include "pmu.h"

_Static_assert(offsetof(struct cpu, arch.shortcut.seed) == SHORTCUT_SEED &&
                   offsetof(struct cpu, arch.shortcut.lanes) == SHORTCUT_LANES,
               "shortcut_irq.S knows these offsets");

void arch_shortcut_begin(struct cpu *cpu)
{
    struct counters *const set = &cpu->counters;
    const struct arm_pmu *const pmu = &cpu->arch.pmu;
    struct shortcut *const shortcut = &cpu->arch.shortcut;
    if (!lanes_lend(cpu, shortcut->lanes))
        return;
    companions_choose(cpu, set->loaded); /* as starting the counters is about to */
    struct lane *lane = shortcut->lanes;
    FOR_EACH_BIT (slot, set->sampling) {
        lane->writer = pmu->accompanied & BIT(slot) ? pmu->companion[slot] : UINT64_MAX;
        lane->high = set->slot[slot].mask;
        lane->bit = BIT(lane->reader);
        shortcut->lent |= lane++->bit;
    }
    shortcut->gated = set->in_handler ? pmu->companions : 0;
    FOR_EACH_BIT (slot, set->in_handler ? set->loaded : 0)
        shortcut->gated |= BIT(set->slot[slot].config.reader);
    shortcut->seed = random_next(&set->seed) | 1;
    shortcut->multiplier = LANE_MULTIPLIER;
}

void arch_shortcut_end(struct cpu *cpu)
{
    if (SWAP(cpu->arch.shortcut.lent, 0))
        lanes_reclaim(cpu, cpu->arch.shortcut.lanes);
}
