/* CPUID alone proves nothing: a hypervisor may offer counters that never count or interrupt. */
#include "boot/boot.h"
#include "kernel/cpu.h"
#include "kernel/facts.h"

#define TRIAL_PERIOD    10000
#define TRIAL_TURNS     5000000
#define TRIAL_OVERFLOWS 2 /* so that the interrupt is also seen to come again */

/* The general counters, and the fixed ones for instructions and cycles: any loop moves those. */
#define PLAIN_SLOTS low_bits(ABI_SLOT_FIXED + 3)

/* CPUs start one at a time. */
static const struct pmu_ops *driver;
static const struct counter *tried;

/* With SMIs thick enough, each overflow comes before the loop has moved, and it would never end. */
static void start_until_proved(struct cpu *cpu, uint64_t slots)
{
    if (tried->overflows < TRIAL_OVERFLOWS)
        driver->start(cpu, slots);
}

static const char *try_counter(struct cpu *cpu)
{
    struct counters *const set = &cpu->counters;
    struct abi_counter config = {
        .flags = ABI_COUNT_KERNEL | ABI_COUNT_NO_JITTER,
        .select = set->ops->cycles,
        .period = TRIAL_PERIOD,
    };
    while (!(cpu->info.pmu.slots & BIT(config.slot)) || set->ops->check(cpu, &config, 0) < 0)
        if (++config.slot == ABI_SLOT_FIXED)
            return "the firmware holds the counters; boot with pmu=force to take them";

    const struct counter *const counter = &set->slot[config.slot];
    const uint64_t pattern = 0x5a5a5a;
    set->ops->write(cpu, config.slot, pattern);
    if (!arch_counter_holds(cpu, config.slot, pattern))
        return "the counters do not keep what is written to them";

    struct pmu_ops bounded = *(driver = set->ops);
    bounded.start = start_until_proved;
    set->ops = &bounded;
    tried = counter;
    counters_install(cpu, &config, NULL);
    counters_resume(cpu);
    interrupts_on();
    for (uint32_t turn = 0; turn < TRIAL_TURNS && LOAD(counter->overflows) < TRIAL_OVERFLOWS;
         turn++)
        continue;
    interrupts_off();
    const bool interrupted = LOAD(counter->overflows) >= TRIAL_OVERFLOWS;
    counters_pause(cpu);
    counters_release(cpu);
    set->ops = driver;
    if (!counter->total)
        return "the counters do not count";
    return interrupted ? NULL : "the counters count, but their overflow interrupt does not arrive";
}

/* All at once: a host that keeps one for its NMI watchdog runs short only then. */
static void drop_dead_counters(struct cpu *cpu)
{
    struct counters *const set = &cpu->counters;
    struct abi_pmu *const pmu = &cpu->info.pmu;
    FOR_EACH_BIT (slot, pmu->slots & PLAIN_SLOTS) {
        struct abi_counter config = {
            .slot = (uint32_t)slot, .flags = ABI_COUNT_KERNEL, .select = set->ops->cycles};
        if (set->ops->check(cpu, &config, set->active) >= 0 && config.counts)
            counters_install(cpu, &config, NULL);
    }
    uint64_t dead = set->active;
    counters_resume(cpu);
    for (uint32_t turn = 0; turn < TRIAL_PERIOD; turn++)
        __asm__ volatile("");
    counters_pause(cpu);
    counters_release(cpu);
    FOR_EACH_BIT (slot, dead)
        dead &= set->slot[slot].total ? ~BIT(slot) : UINT64_MAX;
    pmu->slots &= ~dead;
    pmu->reserved |= dead;
    if (dead)
        machine_fact("dead_counters", "0x%lx", dead);
}

void pmu_init(void)
{
    struct cpu *const cpu = this_cpu();
    struct abi_pmu *const pmu = &cpu->info.pmu;
    const char *problem = "the boot option pmu=off was given";
    if (!boot_option_is("pmu", "off")) {
        cpu->counters.ops = arch_pmu_probe(cpu, &problem);
        if (cpu->counters.ops)
            problem = try_counter(cpu);
        if (cpu->counters.ops && !problem)
            drop_dead_counters(cpu);
    }
    if (problem) {
        cpu->counters.ops = NULL;
        *pmu = (struct abi_pmu){.source = ABI_SOURCE_TIMER};
        format(pmu->why_not, sizeof pmu->why_not, "%s", problem);
    }
}
