/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps a CPU's model in step with its translated code, and serves its instructions. */
#include "vcpu.h"

#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "exec/translation-block.h"
#include "hw/i386/x86.h"
#include "qemu/main-loop.h"
#include "system/cpu-timers.h"
#include "target/i386/tcg/helper-tcg.h"

#define FULL_TANK  (UINT64_C(1) << 30)
#define OUR_CFLAGS (WATCH_ALL << CF_WATCH_SHIFT | CF_QUICK_JUMPS | CF_PCREL)

static bool runs_user_code(const CPUX86State *env)
{
    return env->hflags & HF_CPL_MASK;
}

static bool runs_nmi_handler(const CPUX86State *env)
{
    return env->hflags2 & HF2_NMI_MASK;
}

/* Tells the model what has retired since the last time. */
static struct pmu *catch_up(CPUX86State *env)
{
    struct vcpu *vcpu = env->pmu_vcpu;

    vcpu->work.instructions = (uint64_t)(vcpu->filled - env->pmu_fuel);
    vcpu->work.branches = env->pmu_branches;
    if (vcpu->cflags & WATCH_STEPS << CF_WATCH_SHIFT)
        memcpy(vcpu->pmu.step.access, vcpu->caches.last, sizeof vcpu->caches.last);
    pmu_advance(&vcpu->pmu, &vcpu->work);
    vcpu->pmu.step.ip = env->eip;
    vcpu->work = (struct work){0};
    vcpu->filled = env->pmu_fuel;
    env->pmu_branches = 0;
    vcpu->pmu.user = runs_user_code(env);
    vcpu->pmu.in_nmi = runs_nmi_handler(env);
    return &vcpu->pmu;
}

void vcpu_leave_block(CPUX86State *env)
{
    env->pmu_vcpu->due = true;
    qatomic_set(&env_cpu(env)->neg.icount_decr.u16.high, -1);
}

/* Follows catch_up. Gives fuel up to the model's next event; true if it has raised an interrupt. */
static bool refuel(CPUX86State *env)
{
    struct vcpu *vcpu = env->pmu_vcpu;
    const uint32_t cflags = pmu_watch(&vcpu->pmu) << CF_WATCH_SHIFT;

    env->pmu_fuel = vcpu->filled = (int32_t)MIN(pmu_horizon(&vcpu->pmu), FULL_TANK);
    vcpu->stepping = cflags ? pmu_stepping(&vcpu->pmu) : 0;
    if (cflags != vcpu->cflags) {
        vcpu->cflags = cflags;
        vcpu_leave_block(env);
    }
    if (!vcpu->pmu.pmi && !vcpu->pmu.nmi && !vcpu->pmu.ibs.nmi)
        return false;
    lapic_signal(env_archcpu(env));
    return true;
}

static void attach_pmu(CPUX86State *env)
{
    struct vcpu *vcpu = g_new0(struct vcpu, 1);
    struct cpuid vendor = {0};

    pmu_reset(&vcpu->pmu, &baremeter_config, (unsigned)env_cpu(env)->cpu_index);
    vcpu->x2apic = baremeter_config.x2apic;
    env->pmu_vcpu = vcpu;
    env->pmu_fuel = 0;
    env->pmu_branches = 0;
    geometry_describe(vcpu, env);

    /* QEMU's cache leaves and SYSENTER depend on the vendor. */
    pmu_cpuid(&vcpu->pmu, 0, 0, &vendor);
    env->cpuid_vendor1 = vendor.ebx;
    env->cpuid_vendor2 = vendor.edx;
    env->cpuid_vendor3 = vendor.ecx;
}

void vcpu_free(struct vcpu *vcpu)
{
    caches_stop(&vcpu->caches);
    g_free(vcpu);
}

/* The models start cold when a counter first needs them, and last while one is programmed. */
static void start_models(struct vcpu *vcpu)
{
    caches_start(&vcpu->caches, &baremeter_config, vcpu->pmu.cpu, CPU_NEXT(first_cpu));
    memset(&vcpu->predictor, 0, sizeof vcpu->predictor);
}

/* Blocks know their own addresses, without CF_PCREL, since the models go by them. */
static bool choose_cflags(CPUState *cs, const struct vcpu *vcpu)
{
    const uint32_t ours = vcpu->cflags | (QTAILQ_EMPTY(&cs->breakpoints) ? CF_QUICK_JUMPS : 0);
    const uint32_t changes = (cs->tcg_cflags & OUR_CFLAGS) ^ ours;

    cs->tcg_cflags ^= changes;
    if (cs->cflags_next_tb != UINT32_MAX)
        cs->cflags_next_tb ^= changes;
    return changes;
}

bool baremeter_poll(CPUState *cs)
{
    CPUX86State *env = cpu_env(cs);

    if (!baremeter_present)
        return false;
    if (!env->pmu_vcpu)
        attach_pmu(env);

    struct vcpu *vcpu = env->pmu_vcpu;
    if (!vcpu->handed_over && env->hflags & HF_LMA_MASK) {
        vcpu->handed_over = true;
        lapic_hand_over(env_archcpu(env));
    }

    bool interrupted = false;
    if (env->pmu_fuel <= 0 || vcpu->due || vcpu->pmu.user != runs_user_code(env) ||
        vcpu->pmu.in_nmi != runs_nmi_handler(env)) {
        catch_up(env);
        interrupted = refuel(env);
        vcpu->due = false;
        if (vcpu->cflags && !vcpu->caches.in_use)
            start_models(vcpu);
        else if (!vcpu->cflags && vcpu->caches.in_use && !pmu_needs_models(&vcpu->pmu))
            caches_stop(&vcpu->caches);
    }
    caches_enter_space(&vcpu->caches, env->cr[3]);
    return choose_cflags(cs, vcpu) || interrupted;
}

void baremeter_retire(CPUState *cs, bool branch)
{
    if (!baremeter_present)
        return;
    cpu_env(cs)->pmu_fuel--;
    cpu_env(cs)->pmu_branches += branch;
}

void baremeter_halt(CPUState *cs)
{
    if (!baremeter_present)
        return;
    baremeter_retire(cs, false);
    pmu_halt(catch_up(cpu_env(cs)));
    refuel(cpu_env(cs));
}

void baremeter_interrupted(CPUState *cs)
{
    if (!baremeter_config.overcount || !cpu_env(cs)->pmu_vcpu)
        return;
    pmu_interrupted(catch_up(cpu_env(cs)));
    refuel(cpu_env(cs));
}

static bool qemu_has_leaf(const CPUX86State *env, uint32_t leaf)
{
    return leaf <= env->cpuid_level || leaf == 0x40000000 ||
           (leaf >= 0x80000000 && leaf <= env->cpuid_xlevel);
}

void baremeter_cpuid(CPUX86State *env, uint32_t leaf, uint32_t subleaf, uint32_t *eax,
                     uint32_t *ebx, uint32_t *ecx, uint32_t *edx)
{
    if (!baremeter_present) {
        cpu_x86_cpuid(env, leaf, subleaf, eax, ebx, ecx, edx);
        return;
    }

    struct pmu *pmu = catch_up(env);
    struct cpuid regs = {0};

    leaf = pmu_cpuid_leaf(pmu, leaf);
    if (qemu_has_leaf(env, leaf))
        cpu_x86_cpuid(env, leaf, subleaf, &regs.eax, &regs.ebx, &regs.ecx, &regs.edx);
    if (leaf == 1) /* the part decides */
        regs.ecx &= ~CPUID_EXT_X2APIC;
    pmu_cpuid(pmu, leaf, subleaf, &regs);
    *eax = regs.eax;
    *ebx = regs.ebx;
    *ecx = regs.ecx;
    *edx = regs.edx;
    pmu_vm_exit(pmu);
    refuel(env);
}

static uint64_t get_edx_eax(const CPUX86State *env)
{
    return env->regs[R_EDX] << 32 | (uint32_t)env->regs[R_EAX];
}

static void set_edx_eax(CPUX86State *env, uint64_t value)
{
    env->regs[R_EAX] = (uint32_t)value;
    env->regs[R_EDX] = value >> 32;
}

/* QEMU has RDTSC, but not the MSR behind it. */
static enum msr_result tsc_msr(CPUX86State *env, struct msr_access *access)
{
    if (access->write)
        env->tsc_offset = access->value - cpu_get_tsc(env);
    else
        access->value = cpu_get_tsc(env) + env->tsc_offset;
    return MSR_DONE;
}

bool baremeter_msr(CPUState *cs, bool write, uintptr_t return_address)
{
    if (!baremeter_present)
        return false;

    CPUX86State *env = cpu_env(cs);
    struct msr_access access = {(uint32_t)env->regs[R_ECX], write, write ? get_edx_eax(env) : 0};
    struct pmu *pmu = catch_up(env);
    enum msr_result result = pmu_msr(pmu, &access);

    if (result != MSR_NOT_OURS)
        pmu_vm_exit(pmu);
    else if (access.index == MSR_IA32_TSC)
        result = tsc_msr(env, &access);
    else
        result = lapic_msr(env_archcpu(env), &access);
    refuel(env);
    env->pmu_vcpu->due |= write && env->pmu_vcpu->caches.in_use; /* they may not be needed now */

    if (result == MSR_FAULT)
        raise_exception_err_ra(env, EXCP0D_GPF, 0, return_address);
    if (result == MSR_DONE && !write)
        set_edx_eax(env, access.value);
    return result == MSR_DONE;
}

void baremeter_absent_msr(CPUState *cs, bool write, uintptr_t return_address)
{
    CPUX86State *env = cpu_env(cs);

    if (!baremeter_present)
        return;
    pmu_trace(&env->pmu_vcpu->pmu, write ? "wrmsr" : "rdmsr", (uint32_t)env->regs[R_ECX],
              write ? get_edx_eax(env) : 0, true);
    raise_exception_err_ra(env, EXCP0D_GPF, 0, return_address);
}

void helper_baremeter_rdpmc(CPUX86State *env)
{
    const uintptr_t return_address = GETPC();
    uint64_t value;

    if (runs_user_code(env) && !(env->cr[4] & CR4_PCE_MASK))
        raise_exception_err_ra(env, EXCP0D_GPF, 0, return_address);

    struct pmu *pmu = catch_up(env);
    const bool exists = pmu_rdpmc(pmu, (uint32_t)env->regs[R_ECX], &value);
    pmu_vm_exit(pmu);
    refuel(env);
    if (!exists)
        raise_exception_err_ra(env, EXCP0D_GPF, 0, return_address);
    set_edx_eax(env, value);
}
