/* Hands the sampling counters and their rings to shortcut_nmi.S, and takes them back. */
#include "apic.h"
#include "kernel/cpu.h"
#include "pmu.h"

/* By whether it is gated, whether it takes stacks, and whether it has several lanes or gates. */
extern void (*const nmi_shortcuts[2][2][2])(void);

_Static_assert(offsetof(struct shortcut, lanes) == SHORTCUT_LANES &&
                   sizeof(struct shortcut) == SHORTCUT_HANDLER,
               "shortcut_nmi.S knows these offsets");

/* Without a global control, each counter's own select stops it. Returns how many gates. */
static uint64_t find_gates(const struct x86_pmu *pmu, uint64_t loaded, struct gate *gates)
{
    uint64_t count = 0;
    if (pmu->control_msr)
        gates[count++] =
            (struct gate){pmu->control_msr, pmu->kept_control, pmu->kept_control | loaded};
    else
        FOR_EACH_BIT (slot, loaded)
            gates[count++] = (struct gate){pmu->select_msr[slot], pmu->select[slot],
                                           pmu->select[slot] | SELECT_EN};
    return count;
}

void arch_shortcut_begin(struct cpu *cpu)
{
    struct counters *const set = &cpu->counters;
    const struct x86_pmu *const pmu = &cpu->arch.pmu;
    struct shortcut *const shortcut = &cpu->arch.shortcut;
    if (pmu->merged || (!pmu->control_msr && set->loaded >> MOST_LANES) ||
        !(shortcut->lane_count = lanes_lend(cpu, shortcut->lanes)))
        return;

    const bool stacks = shortcut->lanes->cache;
    struct lane *lane = shortcut->lanes;
    FOR_EACH_BIT (slot, set->sampling) {
        if (lane->cache != shortcut->lanes->cache)
            return;
        lane->writer = pmu->counter_msr[slot];
        lane->high = set->slot[slot].mask >> 32;
        lane++->bit = BIT(slot);
    }
    shortcut->gate_count = set->in_handler ? find_gates(pmu, set->loaded, shortcut->gates) : 0;
    shortcut->seed = random_next(&set->seed) | 1;
    shortcut->clear_msr = pmu->clear_msr;
    shortcut->lvt = apic_window ? &apic_window[APIC_LVT_PERF / 4] : NULL;
    const bool several = shortcut->lane_count > 1 || shortcut->gate_count > 1;
    STORE(cpu->arch.nmi_handler, nmi_shortcuts[set->in_handler][stacks][several]);
}

void arch_shortcut_end(struct cpu *cpu)
{
    if (SWAP(cpu->arch.nmi_handler, nmi_entry) == nmi_entry)
        return;
    __asm__ volatile("sfence" : : : "memory"); /* its stores are weakly ordered */
    lanes_reclaim(cpu, cpu->arch.shortcut.lanes);
}
