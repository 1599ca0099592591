/*
 * Intel's PERF_METRICS: each byte is a share, of 255, of the slots that fixed counter 3 has counted
 * since both were zero. Shares cannot be subtracted, so each reading zeroes both, and adds to sums.
 */
#include "metrics.h"

#include "kernel/syscall.h"

#define MSR_PERF_METRICS 0x329u
#define READER_METRICS   (1u << 29)
#define READER_SLOTS     (1u << 30 | 3)

/* Hybrid parts do not announce it. Level 2 came with the architectural LBR. */
void metrics_probe(struct cpu *cpu)
{
    if (cpu->info.pmu.slots & BIT(SLOT_ISSUE_SLOTS) && on_metal() &&
        arch_register_write(MSR_PERF_METRICS, 0))
        cpu->info.pmu.slots |= low_bits(cpuid(7, 0).edx & BIT(19) ? 8 : 4) << ABI_SLOT_METRIC;
}

static bool is_plain(const struct abi_counter *config, uint32_t flags)
{
    return !config->period && !((config->flags ^ flags) & (ABI_COUNT_USER | ABI_COUNT_KERNEL));
}

int64_t metrics_check(const struct cpu *cpu, const struct abi_counter *config, uint64_t active)
{
    if (!(BIT(config->slot) & TOPDOWN_SLOTS) || !((active | BIT(config->slot)) & METRIC_SLOTS))
        return 0;
    bool fits = !config->period && current_task() == &monitor;
    FOR_EACH_BIT (slot, active & TOPDOWN_SLOTS)
        fits &= is_plain(&cpu->counters.slot[slot].config, config->flags);
    return fits ? 0
                : refuse(EINVAL, "only stat counts the top-down metrics, and then they and slots "
                                 "must all count in the same rings");
}

static void add_up(struct x86_pmu *pmu)
{
    if (!counter_hardware_read(READER_SLOTS))
        return;
    const uint64_t control = msr_read(pmu->control_msr);
    msr_write(pmu->control_msr, pmu->kept_control);
    const uint64_t slots = counter_hardware_read(READER_SLOTS);
    const uint64_t shares = counter_hardware_read(READER_METRICS);
    pmu->slot_sum += slots;
    for (unsigned n = 0; n < COUNT(pmu->metric_sums); n++)
        pmu->metric_sums[n] += slots * field(shares, 8 * n + 7, 8 * n) / 255;
    msr_write(pmu->counter_msr[SLOT_ISSUE_SLOTS], 0); /* this one first */
    msr_write(MSR_PERF_METRICS, 0);
    msr_write(pmu->control_msr, control);
}

uint64_t metrics_read(struct cpu *cpu, const struct abi_counter *config)
{
    struct x86_pmu *const pmu = &cpu->arch.pmu;
    if (BIT(config->slot) & TOPDOWN_SLOTS && cpu->counters.loaded & METRIC_SLOTS)
        add_up(pmu);
    if (config->slot >= ABI_SLOT_METRIC)
        return pmu->metric_sums[config->slot - ABI_SLOT_METRIC];
    return counter_hardware_read(config->reader) +
           (config->slot == SLOT_ISSUE_SLOTS ? pmu->slot_sum : 0);
}

bool metrics_write(struct cpu *cpu, uint64_t slot, uint64_t value)
{
    struct x86_pmu *const pmu = &cpu->arch.pmu;
    if (BIT(slot) & TOPDOWN_SLOTS && cpu->counters.active & METRIC_SLOTS) {
        add_up(pmu);
        *(slot == SLOT_ISSUE_SLOTS ? &pmu->slot_sum : &pmu->metric_sums[slot - ABI_SLOT_METRIC]) =
            value;
        return true;
    }
    pmu->slot_sum = slot == SLOT_ISSUE_SLOTS ? 0 : pmu->slot_sum;
    return pmu_write(cpu, slot, value);
}
