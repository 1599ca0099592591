/* CPUID alone proves nothing: a hypervisor may offer counters that never count or interrupt. */
#include "boot/boot.h"
#include "kernel/cpu.h"

#define TRIAL_PERIOD 10000
#define TRIAL_TURNS  5000000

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

    counters_install(cpu, &config, NULL);
    counters_resume(cpu);
    interrupts_on();
    /* Two, so that the interrupt is also seen to come again. */
    for (uint32_t turn = 0; turn < TRIAL_TURNS && LOAD(counter->overflows) < 2; turn++)
        continue;
    interrupts_off();
    const bool interrupted = LOAD(counter->overflows) >= 2;
    counters_pause(cpu);
    counters_release(cpu);
    if (!counter->total)
        return "the counters do not count";
    return interrupted ? NULL : "the counters count, but their overflow interrupt does not arrive";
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
    }
    if (problem) {
        cpu->counters.ops = NULL;
        *pmu = (struct abi_pmu){.source = ABI_SOURCE_TIMER};
        format(pmu->why_not, sizeof pmu->why_not, "%s", problem);
    }
}
