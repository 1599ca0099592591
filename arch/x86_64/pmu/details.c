#include "details.h"

#include "kernel/pmu/sampler.h"
#include "kernel/syscall.h"

int64_t details_check(const struct cpu *cpu, const struct abi_counter *config, uint64_t active)
{
    const struct x86_pmu *const pmu = &cpu->arch.pmu;
    const char *const lacks = on_metal() ? "this CPU has no usable" : "the hypervisor offers no";
    uint64_t others = 0;
    FOR_EACH_BIT (slot, active) {
        const uint32_t flags = cpu->counters.slot[slot].config.flags;
        others |= flags & ABI_COUNT_PRECISE ? BIT(slot) : 0;
        if (flags & BRANCH_RINGS && config->flags & BRANCH_RINGS &&
            (flags ^ config->flags) & BRANCH_RINGS)
            return refuse(EBUSY, "counter %lu records the branches of other rings: use -j", slot);
    }
    if (config->flags & BRANCH_RINGS && !pmu->branches.depth)
        return refuse(EOPNOTSUPP, "%s branch records, as Haswell and Zen 4 on have", lacks);
    if (!(config->flags & ABI_COUNT_PRECISE))
        return 0;
    return pmu->precise ? pmu->precise->check(cpu, config, others)
                        : refuse(EOPNOTSUPP, "%s %s", lacks, pmu->precise_lack);
}

void details_program(struct cpu *cpu, const struct abi_counter *config)
{
    struct x86_pmu *const pmu = &cpu->arch.pmu;
    if (config->flags & BRANCH_RINGS) {
        pmu->branch_slots |= BIT(config->slot);
        pmu->branches.rings = config->flags;
        pmu->branches.stale = true;
    }
    if (config->flags & ABI_COUNT_PRECISE) {
        pmu->precise_slots |= BIT(config->slot);
        pmu->precise->program(cpu, &cpu->counters.slot[config->slot]);
    }
}

/* They are on only while the counters are, so the monitor's work is in none of them. */
void details_run(struct cpu *cpu, bool on)
{
    const struct x86_pmu *const pmu = &cpu->arch.pmu;
    if (pmu->branch_slots && on)
        branches_run(cpu, true);
    if (pmu->precise_slots) /* last on and first off, or IBS would sample this */
        pmu->precise->run(cpu, on);
    if (pmu->branch_slots && !on)
        branches_run(cpu, false);
    if (!on && pmu->detail_status)
        msr_write(pmu->clear_msr, pmu->detail_status);
}

void details_put(struct counter *counter, const struct registers *interrupted, uint64_t ip,
                 enum abi_data_format format, const uint64_t *data)
{
    const uint32_t flags = counter->config.flags;
    counter->overflows++;
    if (!(flags & (BRANCH_RINGS | ABI_COUNT_ADDRESSES))) {
        sampler_put(counter, interrupted, ip, NULL, 0);
        return;
    }
    struct abi_detail detail;
    detail.data_format = (uint16_t)(flags & ABI_COUNT_ADDRESSES ? format : ABI_DATA_NONE);
    detail.branch_count = detail.branch_format = 0;
    for (size_t i = 0; i < COUNT(detail.data); i++)
        detail.data[i] = detail.data_format ? data[i] : 0;
    if (flags & BRANCH_RINGS)
        branches_read(this_cpu(), &detail);
    const size_t bytes = (size_t)((char *)&detail.branches[detail.branch_count] - (char *)&detail);
    sampler_put(counter, interrupted, ip, &detail, (uint32_t)bytes);
}

void details_sample(struct cpu *cpu, struct counter *counter, const struct registers *interrupted)
{
    if (counter->config.flags & ABI_COUNT_PRECISE)
        cpu->arch.pmu.precise->sample(cpu, counter, interrupted);
    else
        details_put(counter, interrupted, interrupted->rip, ABI_DATA_NONE, NULL);
}
