/* Intel's LBR and architectural LBR (SDM vol. 3B), and AMD's LbrExtV2 (APM vol. 2). */
#include "details.h"

#define MSR_ARCH_LBR_DEPTH 0x14cfu

#define SELECT_NOT_KERNEL 1u /* in a `select` register */
#define SELECT_NOT_USER   2u
#define ARCH_KERNEL       2u /* in the architectural control */
#define ARCH_USER         4u
#define ARCH_EVERY_KIND   0x7f0000u

/* MSR numbers, with 0 for what it lacks. Without `top`, entry 0 is the latest. */
struct branch_unit {
    uint32_t from, to, info, step, top, select, control;
};

static const struct branch_unit haswell = {0x680, 0x6c0, 0, 1, 0x1c9, 0x1c8, 0};
static const struct branch_unit skylake = {0x680, 0x6c0, 0xdc0, 1, 0x1c9, 0x1c8, 0};
static const struct branch_unit architectural = {0x1500, 0x1600, 0x1200, 1, 0, 0, 0x14ce};
static const struct branch_unit zen4 = {0xc0010300, 0xc0010301, 0, 2, 0, 0xc000010e, 0xc000010f};

static struct x86_branches enumerate(uint16_t format)
{
    const struct cpuid intel = cpuid(0x1c, 0), amd = cpuid(0x80000022, 0);
    if (vendor_is_amd())
        return (struct x86_branches){&zen4, ABI_BRANCHES_AMD,
                                     amd.eax & BIT(1) ? field(amd.ebx, 9, 4) : 0, .enable = BIT(6),
                                     .debugctl = amd.eax & BIT(2) ? DEBUGCTL_BRANCH_FREEZE : 0};
    if (cpuid(7, 0).edx & BIT(19) && intel.eax & 0xf && intel.ebx & BIT(0)) {
        const uint32_t depth = 8 * (32 - (uint32_t)__builtin_clz(intel.eax & 0xf));
        return (struct x86_branches){&architectural, ABI_BRANCHES_ARCHITECTURAL,
                                     arch_register_write(MSR_ARCH_LBR_DEPTH, depth) ? depth : 0,
                                     .enable = 1 | (intel.ebx & BIT(1) ? ARCH_EVERY_KIND : 0),
                                     .debugctl = DEBUGCTL_BRANCH_FREEZE};
    }
    const bool known = format >= ABI_BRANCHES_FLAGS && format <= ABI_BRANCHES_INFO2;
    return (struct x86_branches){format % 2 ? &skylake : &haswell, format,
                                 !known                         ? 0
                                 : format == ABI_BRANCHES_FLAGS ? 16
                                                                : 32,
                                 .debugctl = DEBUGCTL_BRANCH_FREEZE | DEBUGCTL_LBR};
}

void branches_probe(struct cpu *cpu, uint64_t capabilities)
{
    struct x86_pmu *const pmu = &cpu->arch.pmu;
    const struct x86_branches found = enumerate((uint16_t)field(capabilities, 5, 0));
    const struct branch_unit *const unit = found.unit;
    /* No fault may be left for an NMI to meet. */
    if (!found.depth || found.depth > ABI_MAX_BRANCHES || !pmu->clear_msr ||
        !arch_register_write(unit->to + unit->step * (found.depth - 1), 0) ||
        !arch_register_write(unit->select ?: unit->control, 0) ||
        !msr_change(MSR_DEBUGCTL, found.debugctl, 0))
        return;
    pmu->branches = found;
    branches_run(cpu, false);
    if (vendor_is_amd() ? found.debugctl : cpu->info.pmu.version >= 4)
        pmu->detail_status |= STATUS_BRANCHES_FROZEN;
}

/* What was recorded before a pause may be another thread's. */
static void start_afresh(const struct x86_branches *branches)
{
    const struct branch_unit *const unit = branches->unit;
    for (uint32_t n = 0; n < branches->depth; n++)
        msr_write(unit->from + unit->step * n, 0);
    if (unit->select)
        msr_write(unit->select,
                  (branches->rings & ABI_COUNT_KERNEL_BRANCHES ? 0 : SELECT_NOT_KERNEL) |
                      (branches->rings & ABI_COUNT_USER_BRANCHES ? 0 : SELECT_NOT_USER));
}

void branches_run(struct cpu *cpu, bool on)
{
    struct x86_branches *const branches = &cpu->arch.pmu.branches;
    const struct branch_unit *const unit = branches->unit;
    const uint64_t rings = (branches->rings & ABI_COUNT_KERNEL_BRANCHES ? ARCH_KERNEL : 0) |
                           (branches->rings & ABI_COUNT_USER_BRANCHES ? ARCH_USER : 0);
    const uint64_t enable = branches->enable | (unit->select ? 0 : rings);
    if (on && branches->stale)
        start_afresh(branches);
    branches->stale = !cpu->counters.running;
    msr_change(MSR_DEBUGCTL, on ? branches->debugctl : 0, on ? 0 : branches->debugctl);
    if (unit->control)
        msr_change(unit->control, on ? enable : 0, on ? 0 : enable);
}

void branches_read(const struct cpu *cpu, struct abi_detail *detail)
{
    const struct x86_branches *const branches = &cpu->arch.pmu.branches;
    const struct branch_unit *const unit = branches->unit;
    const uint32_t top = unit->top ? (uint32_t)msr_read(unit->top) : 0;
    detail->branch_format = branches->format;
    for (uint32_t age = 0; age < branches->depth; age++) {
        const uint32_t n = unit->step * (unit->top ? (top - age) % branches->depth : age);
        detail->branches[detail->branch_count++] =
            (struct abi_branch){msr_read(unit->from + n), msr_read(unit->to + n),
                                unit->info ? msr_read(unit->info + n) : 0};
    }
}
