#include "pmu.h"

#include "apic.h"
#include "boot/boot.h"
#include "details.h"
#include "kernel/facts.h"
#include "kernel/syscall.h"

/* The PMU model in emulator/ lists its events here: each code, and bits 31:8 of its select. */
#define LEAF_MODEL_EVENTS 0x40000101u
#define MODIFIERS         (SELECT_EDGE | SELECT_INVERT | SELECT_CMASK)

static bool model_counts(uint64_t select)
{
    const uint32_t event = field(select, 7, 0) | field(select, 35, 32) << 8;
    for (uint32_t i = 0; i < cpuid(LEAF_MODEL_EVENTS, 0).eax; i++) {
        const struct cpuid entry = cpuid(LEAF_MODEL_EVENTS, i);
        if (entry.ebx == event &&
            !((entry.ecx ^ field(select, 31, 8)) & (entry.edx | MODIFIERS >> 8)))
            return true;
    }
    return false;
}

const struct pmu_ops *arch_pmu_probe(struct cpu *cpu, const char **why_not)
{
    cpu->info.pmu.source = on_pmu_model()       ? ABI_SOURCE_EMULATED
                           : under_hypervisor() ? ABI_SOURCE_VIRTUAL
                                                : ABI_SOURCE_HARDWARE;
    /* Other vendors copy Intel's architectural PMU. */
    return vendor_is_amd() ? amd_probe(cpu, why_not) : intel_probe(cpu, why_not);
}

bool pmu_probe_msr(uint32_t index, uint64_t *value)
{
    char key[32];
    const bool present = arch_register_read(index, value);
    format(key, sizeof key, "raw.msr.0x%x", index);
    if (present)
        machine_fact(key, "0x%lx", *value);
    else
        machine_fact(key, "faults");
    return present;
}

bool pmu_respect_firmware(void)
{
    return !boot_option_is("pmu", "force");
}

void pmu_add_general(struct cpu *cpu, uint32_t slot, uint32_t select_msr, uint32_t counter_msr)
{
    uint64_t select;
    if (!pmu_probe_msr(select_msr, &select))
        return;
    if (select & SELECT_EN && pmu_respect_firmware()) {
        cpu->info.pmu.reserved |= BIT(slot);
    } else if (arch_register_write(select_msr, 0) && arch_register_write(counter_msr, 0)) {
        cpu->arch.pmu.select_msr[slot] = select_msr;
        cpu->arch.pmu.counter_msr[slot] = counter_msr;
        cpu->info.pmu.slots |= BIT(slot);
    }
}

/* A hypervisor may fault on a bit that its CPUID offers, and a task's event must not find that. */
uint64_t pmu_accepted_bits(const struct cpu *cpu, uint64_t bits)
{
    const uint64_t general = cpu->info.pmu.slots & GENERAL_SLOTS;
    const uint32_t msr = general ? cpu->arch.pmu.select_msr[__builtin_ctzll(general)] : 0;
    uint64_t held = 0;
    if (msr && arch_register_write(msr, bits)) {
        held = msr_read(msr);
        msr_write(msr, 0);
    }
    return held & bits;
}

bool arch_counter_holds(const struct cpu *cpu, uint64_t slot, uint64_t value)
{
    uint64_t held;
    return arch_register_read(cpu->arch.pmu.counter_msr[slot], &held) && held == value;
}

int64_t pmu_check_general(const struct cpu *cpu, struct abi_counter *config)
{
    const uint64_t unknown = config->select & ~cpu->arch.pmu.select_bits;
    if (unknown)
        return refuse(EINVAL, "%s has no use for the bits 0x%lx of event 0x%lx", cpu->info.pmu.name,
                      unknown, config->select);
    config->reader = config->slot;
    config->width_bits = cpu->info.pmu.width_bits;
    config->counts = cpu->info.pmu.source != ABI_SOURCE_EMULATED || model_counts(config->select);
    return 0;
}

uint64_t pmu_select_for(const struct abi_counter *config)
{
    return config->select | (config->flags & ABI_COUNT_USER ? SELECT_USR : 0) |
           (config->flags & ABI_COUNT_KERNEL ? SELECT_OS : 0) |
           (pmu_interrupts(config) ? SELECT_INT : 0);
}

/* With a global control the counter's own enable stays on; without, it is the switch. */
void pmu_program_general(struct cpu *cpu, uint64_t slot, uint64_t select)
{
    struct x86_pmu *const pmu = &cpu->arch.pmu;
    pmu->select[slot] = select;
    msr_write(pmu->select_msr[slot], select | (pmu->control_msr ? SELECT_EN : 0));
}

void pmu_release_general(struct cpu *cpu, uint64_t slot)
{
    msr_write(cpu->arch.pmu.select_msr[slot], 0);
}

bool pmu_write(struct cpu *cpu, uint64_t slot, uint64_t value)
{
    const struct x86_pmu *const pmu = &cpu->arch.pmu;
    const uint64_t extended = (uint64_t)(int32_t)value & low_bits(cpu->info.pmu.width_bits);
    if (pmu->narrow & BIT(slot) && extended != value)
        return false;
    msr_write(pmu->counter_msr[slot], value);
    return true;
}

void pmu_start(struct cpu *cpu, uint64_t slots)
{
    const struct x86_pmu *const pmu = &cpu->arch.pmu;
    if (UNLIKELY(pmu->branch_slots | pmu->precise_slots))
        details_run(cpu, true);
    if (pmu->control_msr) {
        /* A slot's number is its bit here, for fixed counters too. */
        msr_write(pmu->control_msr, pmu->kept_control | pmu->merged | slots);
        return;
    }
    FOR_EACH_BIT (slot, slots)
        msr_write(pmu->select_msr[slot], pmu->select[slot] | SELECT_EN);
}

void pmu_stop(struct cpu *cpu, uint64_t slots)
{
    const struct x86_pmu *const pmu = &cpu->arch.pmu;
    if (pmu->control_msr)
        msr_write(pmu->control_msr, pmu->kept_control);
    else
        FOR_EACH_BIT (slot, slots)
            msr_write(pmu->select_msr[slot], pmu->select[slot]);
    if (UNLIKELY(pmu->branch_slots | pmu->precise_slots))
        details_run(cpu, false);
}

/*
 * Unmasking after the status is clear avoids a spurious NMI. Doing it before the counters run
 * again means that no overflow can meet the mask.
 */
void pmu_acknowledge(struct cpu *cpu, uint64_t slots)
{
    const struct x86_pmu *const pmu = &cpu->arch.pmu;
    if (pmu->clear_msr && slots)
        msr_write(pmu->clear_msr, slots & low_bits(ABI_SLOT_METRIC));
    apic_write(APIC_LVT_PERF, APIC_NMI);
}
