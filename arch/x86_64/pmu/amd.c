/* The core counters of AMD and Hygon. AMD64 APM vol. 2, "Performance Monitoring Counters". */
#include "details.h"
#include "kernel/syscall.h"

#define MSR_LEGACY_CTL(n) (0xc0010000u + (n))
#define MSR_LEGACY_CTR(n) (0xc0010004u + (n))
#define MSR_PERF_CTL(n)   (0xc0010200u + 2 * (n))
#define MSR_PERF_CTR(n)   (0xc0010201u + 2 * (n))
#define MSR_GLOBAL_STATUS 0xc0000300u
#define MSR_GLOBAL_CTL    0xc0000301u
#define MSR_GLOBAL_CLEAR  0xc0000302u

#define SELECT_EVENT_HIGH UINT64_C(0xf00000000) /* bits 11:8 of the event, from family 10h */
#define SELECT_MERGE      (SELECT_EVENT_HIGH | SELECT_EVENT)

#define WIDTH_BITS        48
#define LEGACY_COUNTERS   4
#define CORE_COUNTERS     6
#define EVENT_CORE_CYCLES 0x76
#define EVENT_FLOPS       0x03
#define EVENT_SMIS        0x2b

/* Zen can retire more FLOPs in a cycle than one counter can add, so two are merged. */
static bool needs_pair(const struct cpu *cpu, uint64_t select)
{
    return cpu->info.family >= 0x17 && (select & (SELECT_EVENT_HIGH | SELECT_EVENT)) == EVENT_FLOPS;
}

static int64_t check(const struct cpu *cpu, struct abi_counter *config, uint64_t active)
{
    const uint32_t slot = config->slot, event = field(config->select, 7, 0);
    if (!(config->flags & (ABI_COUNT_USER | ABI_COUNT_KERNEL)))
        return refuse(EINVAL, "x86 counters have no hypervisor filter");
    if (config->extra_register)
        return refuse(EOPNOTSUPP, "AMD's counters have no register 0x%lx", config->extra_register);
    if (cpu->info.family == 0x15 && !(config->select & SELECT_EVENT_HIGH) && event >= 0x60 &&
        event <= 0x9f && slot > 2)
        return refuse(EINVAL, "family 15h counts event 0x%x on counters 0 to 2 only", event);
    if (needs_pair(cpu, config->select) &&
        (slot % 2 || !(cpu->info.pmu.slots & ~active & BIT(slot + 1))))
        return refuse(EINVAL, "event 0x003 needs an even counter, and the next one free");
    if (slot % 2 && active & BIT(slot - 1) &&
        needs_pair(cpu, cpu->counters.slot[slot - 1].config.select))
        return refuse(EBUSY, "counter %u is merged with counter %u", slot, slot - 1);
    return pmu_check_general(cpu, config) ?: details_check(cpu, config, active);
}

static uint64_t shortest_period(const struct cpu *cpu, const struct abi_counter *config)
{
    (void)cpu;
    /* IBS counts in every ring. */
    return config->flags & ABI_COUNT_PRECISE ||
                   (config->flags & ABI_COUNT_KERNEL && config->select == EVENT_CORE_CYCLES)
               ? SHORTEST_KERNEL_CYCLES
               : 0;
}

/* Zen 1 to 4 have no SMI count but an event. It runs on a counter that no job wants, if any. */
static bool has_smi_event(const struct cpu *cpu)
{
    return cpu->info.family >= 0x17 && cpu->info.family <= 0x19 && on_metal();
}

bool amd_count_smis(const struct cpu *cpu, uint64_t *smis)
{
    const struct x86_pmu *const pmu = &cpu->arch.pmu;
    if (!cpu->counters.ops || !pmu->smi_slot)
        return false;
    *smis = pmu->earlier_smis + msr_read(pmu->counter_msr[__builtin_ctzll(pmu->smi_slot)]);
    return true;
}

static void set_spare(struct cpu *cpu, uint64_t spare)
{
    struct x86_pmu *const pmu = &cpu->arch.pmu;
    pmu->spare = spare & pmu->may_spare;
    if (pmu->smi_slot ? pmu->smi_slot & pmu->spare : !pmu->spare)
        return;
    if (amd_count_smis(cpu, &pmu->earlier_smis))
        pmu_release_general(cpu, (uint64_t)__builtin_ctzll(pmu->smi_slot));
    pmu->kept_control &= ~pmu->smi_slot;
    pmu->smi_slot = 0;
    if (pmu->spare) {
        const int slot = 63 - __builtin_clzll(pmu->spare); /* jobs take the low ones first */
        msr_write(pmu->counter_msr[slot], 0);
        msr_write(pmu->select_msr[slot], EVENT_SMIS | SELECT_USR | SELECT_OS | SELECT_EN);
        pmu->smi_slot = BIT(slot);
        pmu->kept_control |= pmu->smi_slot;
    }
    if (pmu->control_msr)
        msr_write(pmu->control_msr, pmu->kept_control);
}

static void program(struct cpu *cpu, const struct abi_counter *config)
{
    struct x86_pmu *const pmu = &cpu->arch.pmu;
    const bool pair = needs_pair(cpu, config->select);
    set_spare(cpu, pmu->spare & ~(BIT(config->slot) | (pair ? BIT(config->slot + 1) : 0)));
    if (pair) {
        /* The odd half must be on before the even one is. */
        msr_write(pmu->select_msr[config->slot + 1], SELECT_MERGE | SELECT_EN);
        pmu->merged |= BIT(config->slot + 1);
    }
    pmu_program_general(cpu, config->slot, pmu_select_for(config));
    details_program(cpu, config);
    pmu_acknowledge(cpu, BIT(config->slot));
}

static void release(struct cpu *cpu, uint64_t slot)
{
    struct x86_pmu *const pmu = &cpu->arch.pmu;
    const uint64_t slots = BIT(slot) | (pmu->merged & BIT(slot + 1));
    FOR_EACH_BIT (each, slots)
        pmu_release_general(cpu, each);
    pmu->merged &= ~slots;
    pmu_release_details(pmu, slot);
    set_spare(cpu, pmu->spare | slots);
}

/* A merged pair is 64 bits wide, and the odd half holds the top 16. */
static bool write(struct cpu *cpu, uint64_t slot, uint64_t value)
{
    const struct x86_pmu *const pmu = &cpu->arch.pmu;
    if (pmu->merged & BIT(slot + 1))
        msr_write(pmu->counter_msr[slot + 1], value >> (WIDTH_BITS - 1) ? 0xffff : 0);
    return pmu_write(cpu, slot, value);
}

static const struct pmu_ops ops = {
    .cycles = EVENT_CORE_CYCLES,
    .longest_period = INT32_MAX, /* as on Intel, so that one job suits both */
    .shortest_period = shortest_period,
    .check = check,
    .program = program,
    .release = release,
    .write = write,
    .sample = details_sample,
    .start = pmu_start,
    .stop = pmu_stop,
    .acknowledge = pmu_acknowledge,
};

const struct pmu_ops *amd_probe(struct cpu *cpu, const char **why_not)
{
    struct abi_pmu *const info = &cpu->info.pmu;
    struct x86_pmu *const pmu = &cpu->arch.pmu;
    const bool extended = cpuid(0x80000001, 0).ecx & BIT(23);
    const struct cpuid v2 = cpuid(0x80000022, 0);
    uint64_t control = 0, status = 0;
    const bool global = extended && v2.eax & BIT(0) && pmu_probe_msr(MSR_GLOBAL_CTL, &control) &&
                        pmu_probe_msr(MSR_GLOBAL_STATUS, &status);
    info->version = global ? 2 : extended;
    info->width_bits = WIDTH_BITS;
    format(info->name, sizeof info->name, global ? "amd-v2" : extended ? "amd-core" : "amd-legacy");
    pmu->select_bits = SELECT_COMMON | (cpu->info.family >= 0x10 ? SELECT_EVENT_HIGH : 0);

    /* No CPUID bit tells of the legacy counters. Only the trial that follows can. */
    const uint32_t count = global     ? field(v2.ebx, 3, 0)
                           : extended ? CORE_COUNTERS
                                      : LEGACY_COUNTERS;
    for (uint32_t n = 0; n < count; n++)
        pmu_add_general(cpu, n, extended ? MSR_PERF_CTL(n) : MSR_LEGACY_CTL(n),
                        extended ? MSR_PERF_CTR(n) : MSR_LEGACY_CTR(n));
    *why_not = "the counters' registers fault";
    if (!(info->slots | info->reserved))
        return NULL;
    if (global) {
        pmu->control_msr = MSR_GLOBAL_CTL;
        pmu->clear_msr = MSR_GLOBAL_CLEAR;
        pmu->kept_control = control & info->reserved;
        msr_write(MSR_GLOBAL_CTL, pmu->kept_control);
        msr_write(MSR_GLOBAL_CLEAR, status & info->slots);
    }
    branches_probe(cpu, 0);
    ibs_probe(cpu);
    pmu->spare = pmu->may_spare = has_smi_event(cpu) ? info->slots : 0;
    return &ops;
}
