/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What QEMU's local APIC lacks: the PMI, masks that obey the software enable, and an x2APIC mode
 * that can be locked and faults on reserved bits.
 * Intel SDM vol. 3A, "Advanced Programmable Interrupt Controller".
 */
#include "vcpu.h"

#include "hw/i386/apic_internal.h"
#include "qemu/main-loop.h"

#define X2APIC_FIRST_MSR 0x800
#define X2APIC_MSRS      0x100

/* A register's number is its MSR less 0x800, or its offset over 16. */
enum {
    LAPIC_ID = 0x02,
    LAPIC_VERSION = 0x03,
    LAPIC_TPR = 0x08,
    LAPIC_PPR = 0x0a,
    LAPIC_EOI = 0x0b,
    LAPIC_LDR = 0x0d,
    LAPIC_SPURIOUS = 0x0f,
    LAPIC_ISR = 0x10,
    LAPIC_ESR = 0x28,
    LAPIC_ICR = 0x30,
    LAPIC_ICR_HIGH = 0x31,
    LAPIC_LVT_TIMER = 0x32,
    LAPIC_LVT_THERMAL = 0x33,
    LAPIC_LVT_PMI = 0x34,
    LAPIC_LVT_LINT0 = 0x35,
    LAPIC_LVT_LINT1 = 0x36,
    LAPIC_LVT_ERROR = 0x37,
    LAPIC_TIMER_INITIAL = 0x38,
    LAPIC_TIMER_CURRENT = 0x39,
    LAPIC_TIMER_DIVIDE = 0x3e,
    LAPIC_SELF_IPI = 0x3f,
};

#define ICR_LOGICAL   (1u << 11)
#define ICR_SELF      (1u << 18)
#define ICR_SHORTHAND (3u << 18)
#define LVT_MODE      0x700u
#define LVT_NMI       (APIC_DM_NMI << 8)

static APICCommonState *lapic_of(X86CPU *cpu)
{
    return APIC_COMMON(cpu->apic_state);
}

/* SeaBIOS knows only the memory-mapped APIC, so that keeps working outside long mode. */
bool baremeter_apic_hidden(void)
{
    const CPUX86State *env = current_cpu ? cpu_env(current_cpu) : NULL;
    const struct vcpu *vcpu = env ? env->pmu_vcpu : NULL;

    return vcpu && vcpu->x2apic && !vcpu->apic_by_msr && env->hflags & HF_LMA_MASK;
}

bool baremeter_apic_extended(unsigned reg, bool write, uint64_t *value)
{
    struct vcpu *vcpu = current_cpu ? cpu_env(current_cpu)->pmu_vcpu : NULL;
    struct msr_access access = {reg, write, write ? *value : 0};

    if (!vcpu || ibs_apic_register(&vcpu->pmu, reg, &access) == MSR_NOT_OURS)
        return false;
    *value = access.value;
    return true;
}

static void force_masks(APICCommonState *lapic)
{
    if (lapic->spurious_vec & APIC_SV_ENABLE)
        return;
    for (unsigned n = 0; n < APIC_LVT_NB; n++)
        lapic->lvt[n] |= APIC_LVT_MASKED;
}

void baremeter_apic_written(void)
{
    if (baremeter_present && current_cpu)
        force_masks(lapic_of(X86_CPU(current_cpu)));
}

void lapic_hand_over(X86CPU *cpu)
{
    if (!baremeter_config.apic_disabled || !cpu->apic_state)
        return;

    BQL_LOCK_GUARD();
    lapic_of(cpu)->spurious_vec &= ~(uint32_t)APIC_SV_ENABLE;
    force_masks(lapic_of(cpu));
}

static void deliver_interrupts(X86CPU *cpu, const struct pmu *pmu)
{
    uint32_t *lvt = &lapic_of(cpu)->lvt[APIC_LVT_PERFORM];

    /* Until the guest asks for NMIs, it may have no handler. */
    if (pmu->nmi && (*lvt & (APIC_LVT_MASKED | LVT_MODE)) == LVT_NMI)
        cpu_interrupt(CPU(cpu), CPU_INTERRUPT_NMI);
    if (pmu->ibs.nmi)
        cpu_interrupt(CPU(cpu), CPU_INTERRUPT_NMI);
    if (!pmu->pmi)
        return;

    pmu_trace(pmu, "pmi", *lvt, cpu->env.eip, false);
    baremeter_apic_deliver(cpu->apic_state);
    if (config_is_intel(pmu->config))
        *lvt |= APIC_LVT_MASKED;
}

void lapic_signal(X86CPU *cpu)
{
    struct pmu *pmu = &cpu->env.pmu_vcpu->pmu;
    BQL_LOCK_GUARD();

    if (cpu->apic_state)
        deliver_interrupts(cpu, pmu);
    pmu->pmi = pmu->nmi = pmu->ibs.nmi = false;
}

static uint64_t lapic_read(APICCommonState *lapic, uint32_t reg)
{
    return lapic->io_memory.ops->read(lapic, reg * 16, 4);
}

static void lapic_write(APICCommonState *lapic, uint32_t reg, uint32_t value)
{
    lapic->io_memory.ops->write(lapic, reg * 16, value, 4);
}

static void send_to(APICCommonState *lapic, uint32_t id, uint32_t command)
{
    lapic_write(lapic, LAPIC_ICR_HIGH, id << 24);
    lapic_write(lapic, LAPIC_ICR, command & ~ICR_LOGICAL);
}

static void send_ipi(APICCommonState *lapic, uint32_t destination, uint32_t command)
{
    if (command & ICR_SHORTHAND || destination == UINT32_MAX) {
        send_to(lapic, 0xff, command);
    } else if (command & ICR_LOGICAL) {
        for (uint32_t n = 0; n < 16; n++) {
            const uint32_t id = (destination >> 16) * 16 + n;
            if (destination & bit(n) && id < 0xff)
                send_to(lapic, id, command);
        }
    } else if (destination < 0xff) {
        send_to(lapic, destination, command);
    }
}

static enum msr_result x2apic_read(APICCommonState *lapic, uint32_t reg, uint64_t *value)
{
    switch (reg) {
    case LAPIC_ID:
        *value = lapic->id;
        return MSR_DONE;
    case LAPIC_LDR:
        *value = (uint64_t)(lapic->id / 16) << 16 | bit(lapic->id % 16);
        return MSR_DONE;
    case LAPIC_ICR:
        *value = lapic_read(lapic, LAPIC_ICR_HIGH) >> 24 << 32 | lapic_read(lapic, reg);
        return MSR_DONE;
    case LAPIC_VERSION:
    case LAPIC_TPR:
    case LAPIC_PPR:
    case LAPIC_SPURIOUS ... LAPIC_ESR:
    case LAPIC_LVT_TIMER ... LAPIC_TIMER_CURRENT:
    case LAPIC_TIMER_DIVIDE:
        *value = lapic_read(lapic, reg);
        return MSR_DONE;
    default:
        return MSR_FAULT;
    }
}

static enum msr_result x2apic_write(APICCommonState *lapic, uint32_t reg, uint64_t value)
{
    static const uint64_t writable[X2APIC_MSRS] = {
        [LAPIC_TPR] = 0xff,
        [LAPIC_SPURIOUS] = 0x13ff,
        [LAPIC_ICR] = 0xffffffff000ccfff,
        [LAPIC_LVT_TIMER] = 0x310ff,
        [LAPIC_LVT_THERMAL] = 0x117ff,
        [LAPIC_LVT_PMI] = 0x117ff,
        [LAPIC_LVT_LINT0] = 0x1f7ff,
        [LAPIC_LVT_LINT1] = 0x1f7ff,
        [LAPIC_LVT_ERROR] = 0x110ff,
        [LAPIC_TIMER_INITIAL] = UINT32_MAX,
        [LAPIC_TIMER_DIVIDE] = 0xb,
        [LAPIC_SELF_IPI] = 0xff,
    };
    const bool takes_only_zero = reg == LAPIC_EOI || reg == LAPIC_ESR;

    if (value & ~writable[reg] || (!writable[reg] && !takes_only_zero))
        return MSR_FAULT;
    if (reg == LAPIC_ICR)
        send_ipi(lapic, (uint32_t)(value >> 32), (uint32_t)value);
    else if (reg == LAPIC_SELF_IPI)
        send_ipi(lapic, 0, ICR_SELF | (uint32_t)value);
    else
        lapic_write(lapic, reg, (uint32_t)value);
    return MSR_DONE;
}

/* x2APIC mode is left only by disabling the APIC, and not at all once it is locked; nor is it
 * entered from there. */
static enum msr_result apic_base_msr(X86CPU *cpu, struct msr_access *access)
{
    struct vcpu *vcpu = cpu->env.pmu_vcpu;
    const bool enable = access->value & MSR_IA32_APICBASE_ENABLE;
    const bool was_enabled = cpu_is_apic_enabled(cpu->apic_state);
    const bool extended = access->value & MSR_IA32_APICBASE_EXTD;

    if (!access->write) {
        access->value = lapic_of(cpu)->apicbase | (vcpu->x2apic ? MSR_IA32_APICBASE_EXTD : 0);
        return MSR_DONE;
    }
    if (access->value & MSR_IA32_APICBASE_RESERVED)
        return MSR_FAULT;
    if (extended ? !enable || !was_enabled || !platform_has_x2apic(&baremeter_config)
                 : vcpu->x2apic && (enable || baremeter_config.x2apic))
        return MSR_FAULT;
    vcpu->x2apic = extended;
    cpu_set_apic_base(cpu->apic_state, access->value & ~(uint64_t)MSR_IA32_APICBASE_EXTD);
    return MSR_DONE;
}

enum msr_result lapic_msr(X86CPU *cpu, struct msr_access *access)
{
    struct vcpu *vcpu = cpu->env.pmu_vcpu;
    const uint32_t reg = access->index - X2APIC_FIRST_MSR;
    const bool base = access->index == MSR_IA32_APICBASE;
    enum msr_result result;

    if (!cpu->apic_state || !(base || reg < X2APIC_MSRS))
        return MSR_NOT_OURS;

    BQL_LOCK_GUARD();
    vcpu->apic_by_msr = true;
    if (base)
        result = apic_base_msr(cpu, access);
    else if (!vcpu->x2apic)
        result = MSR_FAULT;
    else if (reg > LAPIC_SELF_IPI)
        result = ibs_apic_register(&vcpu->pmu, reg, access) == MSR_DONE ? MSR_DONE : MSR_FAULT;
    else if (access->write)
        result = x2apic_write(lapic_of(cpu), reg, access->value);
    else
        result = x2apic_read(lapic_of(cpu), reg, &access->value);
    vcpu->apic_by_msr = false;

    if (result == MSR_FAULT)
        pmu_trace(&vcpu->pmu, access->write ? "wrmsr" : "rdmsr", access->index, access->value,
                  true);
    return result;
}
