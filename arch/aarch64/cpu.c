/* A CPU's control registers, and the state that a thread keeps in it. */
#include "kernel/cpu.h"

#include "arm.h"
#include "kernel/syscall.h"

#define CPACR_SVE (UINT64_C(3) << 16)
#define CPACR_FP  (UINT64_C(3) << 20)

#define CNTKCTL_USER_COUNTS 3 /* EL0 reads the physical and the virtual count */
#define SCTLR_MSCEN         BIT(33)

/* Both run on SP_EL0, and mask only debug exceptions and FIQs. */
#define PSTATE_EL0 0x240
#define PSTATE_EL1 0x244

#define PSTATE_SSBS BIT(12) /* loads may pass earlier stores, as Linux lets a process's */

extern const char vectors[];
bool enter_task(struct registers *registers);
void simd_save(uint8_t *state);
void simd_load(const uint8_t *state);
void sve_save(uint8_t *state);
void sve_load(const uint8_t *state);

static void load_controls(void)
{
    const bool has_sve = this_cpu()->arch.has_sve;
    const bool has_memcpy = field(SYSREG_READ(S3_0_C0_C6_2), 19, 16); /* ID_AA64ISAR2_EL1 */
    SYSREG_WRITE(vbar_el1, vectors);
    SYSREG_WRITE(sctlr_el1, SCTLR_ON | (has_memcpy ? SCTLR_MSCEN : 0));
    SYSREG_WRITE(cpacr_el1, CPACR_FP | (has_sve ? CPACR_SVE : 0));
    SYSREG_WRITE(cntkctl_el1, CNTKCTL_USER_COUNTS);
    SYSREG_WRITE(mdscr_el1, 0);
    SYSREG_WRITE(tpidrro_el0, 0);
    BARRIER("isb");
    if (has_sve)
        SYSREG_WRITE(S3_0_C1_C2_0, SVE_BYTES / 16 - 1); /* ZCR_EL1 */
    BARRIER("isb");
}

void arch_cpu_init(void)
{
    this_cpu()->arch.has_sve = field(SYSREG_READ(id_aa64pfr0_el1), 35, 32);
    load_controls();
    identify_cpu();
}

void arch_cpu_repair(void)
{
    load_controls();
    if (this_cpu()->counters.ops)
        pmu_reset(this_cpu());
}

void arch_context_init(struct context *context, uint64_t ip, uint64_t sp, bool privileged)
{
    context->registers.pc = ip;
    context->registers.sp = sp;
    context->registers.pstate = (privileged ? PSTATE_EL1 : PSTATE_EL0) |
                                (field(SYSREG_READ(id_aa64pfr1_el1), 7, 4) ? PSTATE_SSBS : 0);
}

void arch_context_fork(struct context *child, uint64_t sp, const uint64_t *tls)
{
    arch_context_save(child);
    child->registers = this_cpu()->current->context.registers;
    child->registers.x[0] = 0;
    child->registers.sp = sp ?: child->registers.sp;
    child->tls = tls ? *tls : child->tls;
}

void arch_context_save(struct context *context)
{
    (this_cpu()->arch.has_sve ? sve_save : simd_save)(context->vector_state);
    context->fpcr = SYSREG_READ(fpcr);
    context->fpsr = SYSREG_READ(fpsr);
    context->tls = SYSREG_READ(tpidr_el0);
}

void arch_context_load(const struct context *context)
{
    (this_cpu()->arch.has_sve ? sve_load : simd_load)(context->vector_state);
    SYSREG_WRITE(fpcr, context->fpcr);
    SYSREG_WRITE(fpsr, context->fpsr);
    SYSREG_WRITE(tpidr_el0, context->tls);
}

bool arch_enter(struct context *context)
{
    return enter_task(&context->registers);
}

int64_t arch_linux_call(uint64_t number, const uint64_t *arg)
{
    (void)number;
    (void)arg;
    return CALL_ASKS; /* Linux has only the portable calls here */
}

void arch_activity(struct abi_activity *now)
{
    *now = (struct abi_activity){.ticks = clock_ticks()};
}
