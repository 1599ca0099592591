/* The PMUv3 driver. Slots 0 to 30 are the event counters; the one fixed slot counts cycles. */
#include "pmu.h"

#include "kernel/syscall.h"

#define PMCR_ENABLE      BIT(0)
#define PMCR_LONG_CYCLES BIT(6) /* this and the next: overflow at 64 bits */
#define PMCR_LONG_EVENTS BIT(7)

#define USER_ACCESS 0xe /* PMUSERENR_EL0: read every counter, and write PMSWINC_EL0 */

#define EVENT_INCREMENT    0x00
#define EVENT_INSTRUCTIONS 0x08

static uint32_t number_of(uint64_t slot)
{
    return slot == ABI_SLOT_FIXED ? CYCLE_COUNTER : (uint32_t)slot;
}

static uint64_t bits_of(uint64_t slots)
{
    return (uint32_t)slots | (slots >> ABI_SLOT_FIXED & 1) << CYCLE_COUNTER;
}

/* Every register resets to an unknown value. */
void pmu_reset(struct cpu *cpu)
{
    const uint64_t all = bits_of(cpu->info.pmu.slots);
    SYSREG_WRITE(pmcntenclr_el0, all);
    SYSREG_WRITE(pmintenclr_el1, all);
    BARRIER("isb");
    SYSREG_WRITE(pmovsclr_el0, all);
    SYSREG_WRITE(pmuserenr_el0, USER_ACCESS);
    SYSREG_WRITE(pmcr_el0, PMCR_ENABLE | PMCR_LONG_CYCLES |
                               (cpu->info.pmu.width_bits == 64 ? PMCR_LONG_EVENTS : 0));
    BARRIER("isb");
}

/* QEMU offers the stall events too, but they stay at 0. */
static bool counts(const struct abi_pmu *pmu, uint64_t event)
{
    if (pmu->source == ABI_SOURCE_EMULATED && event != EVENT_INCREMENT &&
        event != EVENT_INSTRUCTIONS && event != EVENT_CYCLES)
        return false;
    return abi_may_count(pmu, event);
}

static int64_t check(const struct cpu *cpu, struct abi_counter *config, uint64_t active)
{
    const struct abi_pmu *const pmu = &cpu->info.pmu;
    const bool fixed = config->slot == ABI_SLOT_FIXED;
    const uint64_t most = low_bits(pmu->version >= ABI_PMUV3P1 ? 16 : 10);
    if (!fixed && config->select > most)
        return refuse(EINVAL, "%s has no event 0x%lx: its numbers end at 0x%lx", pmu->name,
                      config->select, most);
    if (config->extra_register)
        return refuse(EINVAL, "%s has no extra registers", pmu->name);
    config->reader = number_of(config->slot);
    config->width_bits = fixed ? pmu->fixed_width_bits : pmu->width_bits;
    config->counts = fixed || counts(pmu, config->select);
    return companions_check(cpu, config, active);
}

static void program(struct cpu *cpu, const struct abi_counter *config)
{
    uint64_t type = (config->flags & ABI_COUNT_USER ? 0 : TYPE_NOT_EL0) |
                    (config->flags & ABI_COUNT_KERNEL ? 0 : TYPE_NOT_EL1) |
                    (config->flags & ABI_COUNT_HYPERVISOR ? TYPE_EL2 : 0);
    if (config->slot != ABI_SLOT_FIXED)
        cpu->arch.pmu.type[config->slot] = type |= config->select;
    counter_type_write(config->reader, type);
    /* A counter that only counted has left its flag behind if it wrapped. */
    SYSREG_WRITE(pmovsclr_el0, BIT(config->reader));
    if (config->period)
        SYSREG_WRITE(pmintenset_el1, BIT(config->reader));
}

static void release(struct cpu *cpu, uint64_t slot)
{
    (void)cpu;
    SYSREG_WRITE(pmintenclr_el1, BIT(number_of(slot)));
}

static bool write(struct cpu *cpu, uint64_t slot, uint64_t value)
{
    counter_hardware_write(number_of(slot), value);
    companion_follow(cpu, slot, value);
    return true;
}

static void start(struct cpu *cpu, uint64_t slots)
{
    companions_choose(cpu, slots);
    BARRIER("isb");
    SYSREG_WRITE(pmcntenset_el0, bits_of(slots) | cpu->arch.pmu.companions);
    BARRIER("isb");
}

static void stop(struct cpu *cpu, uint64_t slots)
{
    SYSREG_WRITE(pmcntenclr_el0, bits_of(slots) | cpu->arch.pmu.companions);
    BARRIER("isb");
    cpu->arch.pmu.companions = cpu->arch.pmu.accompanied = 0;
}

static void acknowledge(struct cpu *cpu, uint64_t slots)
{
    (void)cpu;
    SYSREG_WRITE(pmovsclr_el0, bits_of(slots));
}

/* The flags go first: one that no counter's value explains would hold the line for ever. */
void pmu_interrupt(struct cpu *cpu, const struct registers *interrupted)
{
    SYSREG_WRITE(pmovsclr_el0, SYSREG_READ(pmovsclr_el0));
    BARRIER("isb");
    /* If only the task is counted, an overflow that arrives in its system call is the task's. */
    const bool skidded = cpu->current && cpu->current->in_kernel && !cpu->counters.in_handler;
    counters_overflow(cpu, skidded ? &cpu->current->context.registers : interrupted);
}

bool arch_counter_holds(const struct cpu *cpu, uint64_t slot, uint64_t value)
{
    (void)cpu;
    BARRIER("isb");
    return counter_hardware_read(number_of(slot)) == value;
}

const struct pmu_ops pmuv3_ops = {
    .cycles = EVENT_CYCLES,
    .longest_period = UINT32_MAX,
    .check = check,
    .program = program,
    .release = release,
    .write = write,
    .start = start,
    .stop = stop,
    .acknowledge = acknowledge,
};
