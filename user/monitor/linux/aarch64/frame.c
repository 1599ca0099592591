/* Linux's struct rt_sigframe, and the records of its <asm/sigcontext.h>. */
#include "user/monitor/linux/frame.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/kernel.h"

#define PSTATE_FLAGS UINT64_C(0xf0000000) /* N, Z, C and V */
#define VECTORS      32

/* The handler's frame pointer leads to the last two words. */
struct frame {
    siginfo_t info;
    ucontext_t user;
    uint64_t fp, link;
};

/* In `user`. Without SVE a record of zeros follows the first. */
struct __attribute__((may_alias)) records {
    struct fpsimd_context simd;
    struct sve_context sve;
    uint8_t sve_state[sizeof(((struct context *)0)->vector_state)];
};

int frame_sve_bytes(void)
{
    register uint64_t bytes __asm__("x0") = 0;
    if (getauxval(AT_HWCAP) & HWCAP_SVE)
        __asm__ volatile(".inst 0x04bf5020" : "=r"(bytes)); /* rdvl x0, #1 */
    return (int)bytes;
}

/* 32 vectors, 16 predicates and FFR. */
static size_t sve_state_bytes(size_t vector_bytes)
{
    return VECTORS * vector_bytes + 17 * vector_bytes / 8;
}

uint64_t frame_sp(const struct context *context)
{
    return context->registers.sp;
}

void frame_end_call(struct context *context, int64_t result)
{
    context->registers.x[0] = (uint64_t)result;
}

void frame_repeat_call(struct context *context)
{
    context->registers.pc -= sizeof(uint32_t);
}

/* On Linux the vDSO has it. */
static uint64_t map_return(void)
{
    static const uint32_t code[] = {0xd2801168, 0xd4000001};
    static struct abi_node node = {.size = sizeof code};
    node.address = (uintptr_t)code;
    KERNEL(ABI_MAP, ABI_SIGNAL_RETURN, PAGE_BYTES, PROT_READ | PROT_EXEC,
           MAP_PRIVATE | MAP_FIXED_NOREPLACE, (uintptr_t)&node);
    return ABI_SIGNAL_RETURN;
}

static void save_vectors(struct records *records, const struct context *context)
{
    const size_t sve_bytes = (size_t)frame_sve_bytes(), stride = sve_bytes ?: 16;
    records->simd.head = (struct _aarch64_ctx){FPSIMD_MAGIC, sizeof records->simd};
    records->simd.fpsr = (uint32_t)context->fpsr;
    records->simd.fpcr = (uint32_t)context->fpcr;
    for (size_t i = 0; i < VECTORS; i++)
        memcpy(&records->simd.vregs[i], context->vector_state + i * stride, 16);
    if (!sve_bytes)
        return;
    const size_t size = sve_state_bytes(sve_bytes);
    records->sve.head =
        (struct _aarch64_ctx){SVE_MAGIC, (uint32_t)(sizeof records->sve + size + 15) & ~15u};
    records->sve.vl = (uint16_t)sve_bytes;
    memcpy(records->sve_state, context->vector_state, size);
}

bool frame_push(struct context *context, uint64_t floor, uint64_t top,
                const struct signal_action *action, const siginfo_t *info,
                const struct frame_state *state)
{
    struct registers *const registers = &context->registers;
    const uint64_t address = (top - sizeof(struct frame)) & ~UINT64_C(15);
    struct frame frame = {.info = *info,
                          .user.uc_stack = state->stack,
                          .fp = registers->x[29],
                          .link = registers->x[30]};
    mcontext_t *const saved = &frame.user.uc_mcontext;
    memcpy(&frame.user.uc_sigmask, &state->mask, sizeof state->mask);
    memcpy(saved->regs, registers->x, sizeof saved->regs);
    saved->fault_address = info->si_code > 0 ? (uintptr_t)info->si_addr : 0;
    saved->sp = registers->sp;
    saved->pc = registers->pc;
    saved->pstate = registers->pstate;
    save_vectors((struct records *)saved->__reserved, context);
    if (address < floor || call_write(address, &frame, sizeof frame) < 0)
        return false;

    registers->x[0] = (uint64_t)info->si_signo;
    registers->x[1] = address + offsetof(struct frame, info);
    registers->x[2] = address + offsetof(struct frame, user);
    registers->x[29] = address + offsetof(struct frame, fp);
    registers->x[30] = action->flags & SIGNAL_RESTORER ? action->restorer : map_return();
    registers->sp = address;
    registers->pc = action->handler;
    return true;
}

bool frame_pop(struct context *context, struct frame_state *state)
{
    struct registers *const registers = &context->registers;
    struct frame frame;
    const mcontext_t *const saved = &frame.user.uc_mcontext;
    const struct records *const records = (const struct records *)saved->__reserved;
    if (call_read(registers->sp, &frame, sizeof frame) < 0 ||
        records->simd.head.magic != FPSIMD_MAGIC)
        return false;
    memcpy(&state->mask, &frame.user.uc_sigmask, sizeof state->mask);
    state->stack = frame.user.uc_stack;
    memcpy(registers->x, saved->regs, sizeof registers->x);
    registers->sp = saved->sp;
    registers->pc = saved->pc;
    registers->pstate = (registers->pstate & ~PSTATE_FLAGS) | (saved->pstate & PSTATE_FLAGS);

    /* A handler changes a vector's low bits through the first record. */
    const size_t sve_bytes = (size_t)frame_sve_bytes(), stride = sve_bytes ?: 16;
    memcpy(context->vector_state, records->sve_state, sve_state_bytes(sve_bytes));
    for (size_t i = 0; i < VECTORS; i++)
        memcpy(context->vector_state + i * stride, &records->simd.vregs[i], 16);
    context->fpsr = records->simd.fpsr;
    context->fpcr = records->simd.fpcr;
    return true;
}

int frame_fault_code(const struct context *context, int signal)
{
    (void)context;
    return signal == SIGILL    ? ILL_ILLOPC
           : signal == SIGTRAP ? TRAP_BRKPT
           : signal == SIGFPE  ? FPE_FLTINV
                               : BUS_ADRALN;
}
