/* Intel's architectural PMU, from version 1 on. Intel SDM vol. 3B, "Performance Monitoring". */
#include "details.h"
#include "kernel/facts.h"
#include "kernel/syscall.h"
#include "metrics.h"

#define MSR_PMC(n)            (0xc1u + (n))
#define MSR_PERFEVTSEL(n)     (0x186u + (n))
#define MSR_FULL_PMC(n)       (0x4c1u + (n))
#define MSR_FIXED_CTR(n)      (0x309u + (n))
#define MSR_V6_PMC(n)         (0x1900u + 4 * (n))
#define MSR_V6_PERFEVTSEL(n)  (0x1901u + 4 * (n))
#define MSR_V6_FIXED_CTR(n)   (0x1980u + 4 * (n))
#define MSR_TSX_FORCE_ABORT   0x10fu
#define MSR_PERF_CAPABILITIES 0x345u
#define MSR_FIXED_CTR_CTRL    0x38du
#define MSR_GLOBAL_STATUS     0x38eu
#define MSR_GLOBAL_CTRL       0x38fu
#define MSR_GLOBAL_CLEAR      0x390u

#define SELECT_ANY_THREAD BIT(21)
#define SELECT_ADAPTIVE   BIT(34)
#define SELECT_EQUAL      BIT(36)
#define SELECT_UMASK2     UINT64_C(0xff0000000000)

/* Each fixed counter's nibble of FIXED_CTR_CTRL. */
#define FIXED_OS       1u
#define FIXED_USR      2u
#define FIXED_PMI      8u
#define FIXED_ADAPTIVE BIT(32)

#define CAPABILITY_FULL_WIDTH BIT(13)
#define DEBUGCTL_PMI_FREEZES  (DEBUGCTL_BRANCH_FREEZE | BIT(12))
#define DEBUGCTL_SMM_FREEZE   BIT(14) /* the SMI's end would then start every stopped counter */
#define READER_FIXED          (1u << 30)

#define LEGACY_COUNTERS  8  /* the old MSR numbers end here from version 6 on */
#define MOST_V5_COUNTERS 10 /* Arrow Lake-H */
#define MOST_FIXED       16
#define MODEL_FIXED      7 /* the emulated PMU counts only these */
#define CORE_TYPE_BIG    0x40

#define EVENT_CORE_CYCLES          0x003c
#define EVENT_PRECISE_INSTRUCTIONS 0x01c0
#define EVENT_SLOTS                0x01a4
#define SLOT_CYCLES                (ABI_SLOT_FIXED + 1)
#define MOST_SLOTS_PER_CYCLE       8

/* In the order of CPUID 0xA's EBX. */
static const uint16_t architectural_events[] = {0x003c, 0x00c0, 0x013c, 0x4f2e,
                                                0x412e, 0x00c4, 0x00c5};

/* Offcore response 0 and 1, load latency, front end. */
static const uint32_t extra_msrs[] = {0x1a6, 0x1a7, 0x3f6, 0x3f7};

/* A hypervisor may take any write, and read 0. */
static bool takes(uint64_t msr, uint64_t value)
{
    uint64_t held;
    return arch_register_write(msr, value) && arch_register_read(msr, &held) && held == value;
}

static int64_t check_extra(const struct cpu *cpu, const struct abi_counter *config, uint64_t active)
{
    size_t i = 0;
    while (i < COUNT(extra_msrs) && extra_msrs[i] != config->extra_register)
        i++;
    if (!(cpu->arch.pmu.extra_msrs & BIT(i)))
        return refuse(EOPNOTSUPP, "this CPU has no register 0x%lx, which the event needs",
                      config->extra_register);
    FOR_EACH_BIT (slot, active) {
        const struct abi_counter *const other = &cpu->counters.slot[slot].config;
        if (other->extra_register == config->extra_register)
            return other->extra_value == config->extra_value
                       ? 0
                       : refuse(EBUSY, "counter %lu needs another value in register 0x%lx", slot,
                                config->extra_register);
    }
    /* Which bits exist differs by model, so try the value where that disturbs nothing. */
    const struct cpu *const self = this_cpu();
    if (self->info.core_type == cpu->info.core_type && (self == cpu || !self->counters.running) &&
        !takes(config->extra_register, config->extra_value))
        return refuse(EINVAL, "register 0x%lx does not take the value 0x%lx",
                      config->extra_register, config->extra_value);
    return 0;
}

static uint32_t fixed_behind(uint64_t slot)
{
    return (uint32_t)(slot >= ABI_SLOT_METRIC ? SLOT_ISSUE_SLOTS : slot) - ABI_SLOT_FIXED;
}

static int64_t check(const struct cpu *cpu, struct abi_counter *config, uint64_t active)
{
    if (config->flags & ABI_COUNT_HYPERVISOR &&
        !(config->flags & (ABI_COUNT_USER | ABI_COUNT_KERNEL)))
        return refuse(EINVAL, "x86 counters have no hypervisor filter");
    const int64_t refusal =
        metrics_check(cpu, config, active) ?: details_check(cpu, config, active);
    if (refusal)
        return refusal;
    if (config->slot >= ABI_SLOT_FIXED) {
        const uint32_t fixed = fixed_behind(config->slot);
        config->extra_register = 0;
        config->reader = READER_FIXED | fixed;
        config->width_bits = cpu->info.pmu.fixed_width_bits;
        config->counts = cpu->info.pmu.source != ABI_SOURCE_EMULATED || fixed < MODEL_FIXED;
        return 0;
    }
    const int64_t status = pmu_check_general(cpu, config);
    for (size_t i = 0; i < COUNT(architectural_events); i++)
        if (config->select == architectural_events[i] && cpu->arch.pmu.absent_events & BIT(i))
            config->counts = false;
    return status < 0 || !config->extra_register ? status : check_extra(cpu, config, active);
}

/* Jitter and skid may leave a quarter of each figure. */
static uint64_t shortest_period(const struct cpu *cpu, const struct abi_counter *config)
{
    const uint64_t event = config->slot < ABI_SLOT_FIXED ? field(config->select, 15, 0) : 0;
    if (config->flags & ABI_COUNT_KERNEL) {
        if (event == EVENT_SLOTS || config->slot >= SLOT_ISSUE_SLOTS)
            return (uint64_t)MOST_SLOTS_PER_CYCLE * SHORTEST_KERNEL_CYCLES;
        if (event == EVENT_CORE_CYCLES || config->slot >= SLOT_CYCLES ||
            config->flags & ABI_COUNT_PRECISE)
            return SHORTEST_KERNEL_CYCLES;
    }
    /* Golden Cove spreads precise samples evenly only from 128 on. */
    if (config->flags & ABI_COUNT_PRECISE)
        return UINT64_C(4) * 128;
    /* Nehalem to Broadwell storm below 32, and below 128 on this event (errata HSW11, BDM11). */
    if (cpu->info.pmu.version == 3)
        return event == EVENT_PRECISE_INSTRUCTIONS ? 4 * 128 : 4 * 32;
    return 0;
}

static void set_fixed_control(struct cpu *cpu, uint64_t slot, uint64_t bits)
{
    struct x86_pmu *const pmu = &cpu->arch.pmu;
    const uint64_t shift = 4 * (uint64_t)fixed_behind(slot);
    pmu->fixed_control = (pmu->fixed_control & ~((0xf | FIXED_ADAPTIVE) << shift)) | bits << shift;
    msr_write(MSR_FIXED_CTR_CTRL, pmu->fixed_control);
}

static void program(struct cpu *cpu, const struct abi_counter *config)
{
    const bool adaptive = config->flags & ABI_COUNT_PRECISE && cpu->arch.pmu.pebs.baseline;
    if (config->slot >= ABI_SLOT_FIXED) {
        set_fixed_control(cpu, config->slot,
                          (config->flags & ABI_COUNT_KERNEL ? FIXED_OS : 0) |
                              (config->flags & ABI_COUNT_USER ? FIXED_USR : 0) |
                              (pmu_interrupts(config) ? FIXED_PMI : 0) |
                              (adaptive ? FIXED_ADAPTIVE : 0));
    } else {
        if (config->extra_register)
            arch_register_write(config->extra_register, config->extra_value);
        pmu_program_general(cpu, config->slot,
                            pmu_select_for(config) | (adaptive ? SELECT_ADAPTIVE : 0));
    }
    details_program(cpu, config);
    /* A wrap while it was only counting leaves its status set. */
    pmu_acknowledge(cpu, BIT(config->slot));
}

static void release(struct cpu *cpu, uint64_t slot)
{
    const uint64_t staying = cpu->counters.loaded & ~cpu->counters.stale;
    if (slot < ABI_SLOT_FIXED)
        pmu_release_general(cpu, slot);
    else if (!(BIT(slot) & TOPDOWN_SLOTS && staying & TOPDOWN_SLOTS))
        set_fixed_control(cpu, slot, 0);
    pmu_release_details(&cpu->arch.pmu, slot);
}

/* One bit of the global control starts all the metrics, and they need their counter. */
static void start(struct cpu *cpu, uint64_t slots)
{
    if (UNLIKELY(slots & METRIC_SLOTS))
        slots = (slots & ~METRIC_SLOTS) | BIT(ABI_SLOT_METRIC) | BIT(SLOT_ISSUE_SLOTS);
    pmu_start(cpu, slots);
}

static const struct pmu_ops ops = {
    .cycles = EVENT_CORE_CYCLES,
    .longest_period = INT32_MAX, /* what a write that sign-extends bit 31 can hold */
    .shortest_period = shortest_period,
    .check = check,
    .program = program,
    .release = release,
    .read = metrics_read,
    .write = metrics_write,
    .sample = details_sample,
    .start = start,
    .stop = pmu_stop,
    .acknowledge = pmu_acknowledge,
};

static struct cpuid extended_leaf(void)
{
    return cpuid(7, 1).eax & BIT(8) ? cpuid(0x23, 0) : (struct cpuid){0};
}

/* This very core's counters, as slots. On hybrid parts leaf 0xA has only those common to all. */
static uint64_t enumerate(const struct cpu *cpu, struct cpuid leaf)
{
    const uint32_t version = cpu->info.pmu.version;
    uint64_t general = low_bits(min(field(leaf.eax, 15, 8), ABI_SLOT_FIXED));
    uint64_t fixed =
        version < 2 ? 0 : low_bits(field(leaf.edx, 4, 0)) | (version >= 5 ? leaf.ecx : 0);
    if (version == 2 && on_metal())
        fixed |= 7; /* early Core 2 parts own up to none of their three */
    if (extended_leaf().eax & BIT(1)) {
        general = cpuid(0x23, 1).eax;
        fixed = cpuid(0x23, 1).ebx;
    } else if (cpu->info.core_type == CORE_TYPE_BIG && general == 0x3f && fixed == 7 &&
               on_metal()) {
        /* Alder and Raptor Lake have no leaf that tells of their P-cores' three more. */
        general = 0xff;
        fixed = 0xf;
    }
    return general | (fixed & low_bits(MOST_FIXED)) << ABI_SLOT_FIXED;
}

static uint64_t select_bits(const struct cpu *cpu, struct cpuid leaf)
{
    const uint32_t extended = extended_leaf().ebx;
    const bool any_thread = cpu->info.pmu.version >= 3 && !(leaf.edx & BIT(15));
    return SELECT_COMMON | (any_thread ? pmu_accepted_bits(cpu, SELECT_ANY_THREAD) : 0) |
           (extended & BIT(0) ? pmu_accepted_bits(cpu, SELECT_UMASK2) : 0) |
           (extended & BIT(1) ? pmu_accepted_bits(cpu, SELECT_EQUAL) : 0);
}

static void add_general(struct cpu *cpu, uint64_t slots, bool full_width)
{
    FOR_EACH_BIT (slot, slots) {
        const uint32_t n = (uint32_t)slot;
        if (n >= LEGACY_COUNTERS && cpu->info.pmu.version >= 6) {
            pmu_add_general(cpu, n, MSR_V6_PERFEVTSEL(n), MSR_V6_PMC(n));
        } else if (n < MOST_V5_COUNTERS) {
            pmu_add_general(cpu, n, MSR_PERFEVTSEL(n), full_width ? MSR_FULL_PMC(n) : MSR_PMC(n));
            cpu->arch.pmu.narrow |= full_width ? 0 : BIT(n);
        }
    }

    /* Skylake's microcode takes counter 3 for TSX, unless all transactions are made to abort. */
    const uint32_t features = cpuid(7, 0).edx;
    if (features & BIT(13) && !(features & BIT(11)) && cpu->info.pmu.slots & BIT(3)) {
        const bool safe = msr_change(MSR_TSX_FORCE_ABORT, BIT(0), 0);
        machine_fact("tsx_force_abort", safe ? "set: counter 3 is safe, and transactions abort"
                                             : "refused: counter 3 is left unused");
        cpu->info.pmu.slots &= safe ? UINT64_MAX : ~BIT(3);
        cpu->info.pmu.reserved |= safe ? 0 : BIT(3);
    }
}

static void add_fixed(struct cpu *cpu, uint64_t counters)
{
    struct x86_pmu *const pmu = &cpu->arch.pmu;
    uint64_t control, unused;
    if (!counters || !pmu_probe_msr(MSR_FIXED_CTR_CTRL, &control))
        return;
    FOR_EACH_BIT (n, counters) {
        const uint32_t msr = n >= 4 && cpu->info.pmu.version >= 6 ? MSR_V6_FIXED_CTR((uint32_t)n)
                                                                  : MSR_FIXED_CTR((uint32_t)n);
        if (control >> 4 * n & (FIXED_OS | FIXED_USR) && pmu_respect_firmware()) {
            cpu->info.pmu.reserved |= BIT(ABI_SLOT_FIXED + n);
            pmu->fixed_control |= control & UINT64_C(0xf) << 4 * n;
        } else if (arch_register_read(msr, &unused)) {
            cpu->info.pmu.slots |= BIT(ABI_SLOT_FIXED + n);
            pmu->counter_msr[ABI_SLOT_FIXED + n] = msr;
        }
    }
    arch_register_write(MSR_FIXED_CTR_CTRL, pmu->fixed_control);
}

/* Firmware, or an earlier kernel, may have left anything in these. */
static void take_global_control(struct cpu *cpu)
{
    struct x86_pmu *const pmu = &cpu->arch.pmu;
    uint64_t control, status;
    if (!pmu_probe_msr(MSR_GLOBAL_CTRL, &control) || !pmu_probe_msr(MSR_GLOBAL_STATUS, &status))
        return;
    pmu->control_msr = MSR_GLOBAL_CTRL;
    pmu->clear_msr = MSR_GLOBAL_CLEAR;
    pmu->kept_control = control & cpu->info.pmu.reserved;
    msr_write(MSR_GLOBAL_CTRL, pmu->kept_control);
    /* A bit at a time, since some that can be set cannot be cleared. */
    FOR_EACH_BIT (bit, status)
        arch_register_write(MSR_GLOBAL_CLEAR, BIT(bit));
}

const struct pmu_ops *intel_probe(struct cpu *cpu, const char **why_not)
{
    struct abi_pmu *const info = &cpu->info.pmu;
    struct x86_pmu *const pmu = &cpu->arch.pmu;
    const struct cpuid leaf = cpuid(0xa, 0);
    info->version = field(leaf.eax, 7, 0);
    info->width_bits = field(leaf.eax, 23, 16);
    *why_not = "CPUID shows no performance counters";
    if (!info->version)
        return NULL;
    /* Narrower ones would wrap faster than the timer can add them up. */
    *why_not = "CPUID shows counters that are not 32 to 64 bits wide";
    if (info->width_bits < 32 || info->width_bits > 64)
        return NULL;
    format(info->name, sizeof info->name, "intel-v%u", info->version);
    pmu->absent_events = leaf.ebx | ~(uint32_t)low_bits(field(leaf.eax, 31, 24));

    const uint64_t slots = enumerate(cpu, leaf);
    uint64_t capabilities = 0;
    if (cpuid(1, 0).ecx & BIT(15))
        pmu_probe_msr(MSR_PERF_CAPABILITIES, &capabilities);
    add_general(cpu, slots & GENERAL_SLOTS, capabilities & CAPABILITY_FULL_WIDTH);
    *why_not =
        slots & GENERAL_SLOTS ? "the counters' registers fault" : "CPUID shows no general counters";
    if (!((info->slots | info->reserved) & GENERAL_SLOTS))
        return NULL;
    pmu->select_bits = select_bits(cpu, leaf);
    if (info->version >= 2) {
        info->fixed_width_bits = field(leaf.edx, 12, 5) ?: info->width_bits;
        add_fixed(cpu, slots >> ABI_SLOT_FIXED);
        take_global_control(cpu);
        if (!pmu->control_msr)
            info->slots &= GENERAL_SLOTS;
    }
    uint64_t unused;
    if (pmu_probe_msr(MSR_DEBUGCTL, &unused))
        msr_change(MSR_DEBUGCTL, 0, DEBUGCTL_PMI_FREEZES | DEBUGCTL_SMM_FREEZE | DEBUGCTL_LBR);
    metrics_probe(cpu);
    branches_probe(cpu, capabilities);
    pebs_probe(cpu, capabilities);
    for (size_t i = 0; i < COUNT(extra_msrs); i++)
        pmu->extra_msrs |= (uint32_t)arch_register_read(extra_msrs[i], &unused) << i;
    return &ops;
}
