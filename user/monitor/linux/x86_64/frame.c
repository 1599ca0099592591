/* Linux's struct rt_sigframe and struct _fpx_sw_bytes; Intel SDM vol. 1, "Managing State Using the
 * XSAVE Feature Set". */
#include "user/monitor/linux/frame.h"

#include <asm/prctl.h>
#include <cpuid.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <ucontext.h>

#include "lib/base/alloc.h"
#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/process.h"

#define RED_ZONE_BYTES 128
#define SYSCALL_BYTES  2
#define USER_END       (UINT64_C(1) << 47)

#define RFLAGS_USER    0x50dd5u /* what a task may change: AC, RF, OF, DF, TF and the results */
#define RFLAGS_HANDLER 0x10500u /* cleared for a handler: RF, DF and TF */

#define MXCSR_MASKS_AT 7

/* Of exceptions. */
enum {
    VECTOR_DIVIDE,
    VECTOR_DEBUG,
    VECTOR_X87 = 16,
    VECTOR_ALIGNMENT,
    VECTOR_SIMD = 19
};

#define UC_FP_XSTATE 1
#define TILE_DATA    18
#define TILES        (UINT64_C(3) << 17)

struct frame {
    uint64_t restorer;
    uint64_t flags, link;
    stack_t stack;
    mcontext_t registers;
    uint64_t mask;
    siginfo_t info;
};

/* The start of a thread's vector state. */
struct __attribute__((may_alias)) vector_header {
    uint16_t control, status, tags, opcode;
    uint64_t pointers[2];
    uint32_t mxcsr, mxcsr_mask;
    uint8_t registers[432];
    uint32_t magic, extended_size; /* these four are Linux's, in bytes that the CPU leaves alone */
    uint64_t features;
    uint32_t size, unused[7];
    uint64_t in_use, must_be_zero[7];
};

#define LEGACY_BYTES offsetof(struct vector_header, in_use)

#define AT(name) offsetof(struct registers, name)

/* Where a context has each of a frame's first registers. */
static const uint8_t offsets[REG_RIP + 1] = {
    [REG_R8] = AT(r8),   [REG_R9] = AT(r9),   [REG_R10] = AT(r10), [REG_R11] = AT(r11),
    [REG_R12] = AT(r12), [REG_R13] = AT(r13), [REG_R14] = AT(r14), [REG_R15] = AT(r15),
    [REG_RDI] = AT(rdi), [REG_RSI] = AT(rsi), [REG_RBP] = AT(rbp), [REG_RBX] = AT(rbx),
    [REG_RDX] = AT(rdx), [REG_RAX] = AT(rax), [REG_RCX] = AT(rcx), [REG_RSP] = AT(rsp),
    [REG_RIP] = AT(rip),
};

static uint64_t *register_of(struct registers *registers, size_t index)
{
    return (uint64_t *)((char *)registers + offsets[index]);
}

/* XCR0, or 0 without XSAVE. */
static uint64_t enabled_features(void)
{
    uint32_t a, b, c, d;
    __cpuid(1, a, b, c, d);
    if (!(c & bit_OSXSAVE))
        return 0;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return (uint64_t)d << 32 | a;
}

/* As on Linux, frames grow by AMX's 8 KiB only for a task that has asked for it. */
static uint64_t permitted_features(void)
{
    return enabled_features() & ~(process.uses_tiles ? 0 : UINT64_C(1) << TILE_DATA);
}

static uint32_t vector_bytes(uint64_t features)
{
    uint32_t end = features ? sizeof(struct vector_header) : LEGACY_BYTES, size, offset, c, d;
    for (uint32_t i = 2; features >> i; i++) {
        __cpuid_count(0xd, i, size, offset, c, d);
        end = features >> i & 1 ? MAX(end, offset + size) : end;
    }
    return end;
}

uint64_t frame_sp(const struct context *context)
{
    return context->registers.rsp - RED_ZONE_BYTES;
}

void frame_end_call(struct context *context, int64_t result)
{
    context->registers.rax = (uint64_t)result;
}

void frame_repeat_call(struct context *context)
{
    context->registers.rip -= SYSCALL_BYTES;
}

/* Returns its address, or 0. The handler starts with the state of a reset. */
static uint64_t push_vectors(struct context *context, uint64_t floor, uint64_t top)
{
    struct vector_header *const header = (struct vector_header *)context->vector_state;
    const uint64_t features = permitted_features();
    const uint32_t size = vector_bytes(features), end_mark = FP_XSTATE_MAGIC2;
    const uint64_t address = (top - size - sizeof end_mark) & ~UINT64_C(63);
    header->magic = features ? FP_XSTATE_MAGIC1 : 0;
    header->extended_size = size + (uint32_t)sizeof end_mark;
    header->features = features;
    header->size = size;
    header->in_use &= features;
    if (address < floor || call_write(address, header, size) < 0 ||
        call_write(address + size, &end_mark, sizeof end_mark) < 0)
        return 0;
    *header = (struct vector_header){.control = 0x37f, .mxcsr = 0x1f80};
    return address;
}

bool frame_push(struct context *context, uint64_t floor, uint64_t top,
                const struct signal_action *action, const siginfo_t *info,
                const struct frame_state *state)
{
    struct registers *const registers = &context->registers;
    const uint64_t vectors = push_vectors(context, floor, top);
    const uint64_t address = ((vectors - sizeof(struct frame)) & ~UINT64_C(15)) - sizeof(uint64_t);
    struct frame frame = {
        .restorer = action->restorer,
        .flags = enabled_features() ? UC_FP_XSTATE : 0,
        .stack = state->stack,
        .registers.fpregs = (void *)vectors,
        .mask = state->mask,
        .info = *info,
    };
    greg_t *const saved = frame.registers.gregs;
    for (size_t i = 0; i < sizeof offsets; i++)
        saved[i] = (greg_t)*register_of(registers, i);
    saved[REG_EFL] = (greg_t)registers->rflags;
    saved[REG_CSGSFS] = (greg_t)(registers->cs | registers->ss << 48);
    saved[REG_OLDMASK] = (greg_t)state->mask;
    if (registers->vector < 32 && info->si_code > 0) {
        saved[REG_TRAPNO] = (greg_t)registers->vector;
        saved[REG_ERR] = (greg_t)registers->error;
        saved[REG_CR2] = (greg_t)info->si_addr;
    }
    if (!vectors || address < floor || !(action->flags & SIGNAL_RESTORER) ||
        action->handler >= USER_END || call_write(address, &frame, sizeof frame) < 0)
        return false;

    registers->rip = action->handler;
    registers->rsp = address;
    registers->rdi = (uint64_t)info->si_signo;
    registers->rsi = address + offsetof(struct frame, info);
    registers->rdx = address + offsetof(struct frame, flags);
    registers->rax = registers->vector = 0;
    registers->rflags &= ~(uint64_t)RFLAGS_HANDLER;
    return true;
}

/* The kernel would fault on any reserved bit. */
static bool pop_vectors(struct context *context, uint64_t address)
{
    struct vector_header *const header = (struct vector_header *)context->vector_state;
    const uint32_t mxcsr_mask = header->mxcsr_mask ?: 0xffbf;
    struct vector_header given;
    if (call_read(address, &given, LEGACY_BYTES) < 0)
        return false;
    const uint64_t features =
        given.magic == FP_XSTATE_MAGIC1 ? given.features & permitted_features() : 0;
    if (call_read(address, header, vector_bytes(features)) < 0)
        return false;
    header->mxcsr &= mxcsr_mask;
    header->in_use = features ? header->in_use & features : 3; /* or only x87 and SSE */
    memset(header->must_be_zero, 0, sizeof header->must_be_zero);
    return true;
}

bool frame_pop(struct context *context, struct frame_state *state)
{
    struct registers *const registers = &context->registers;
    struct frame frame;
    if (call_read(registers->rsp - sizeof frame.restorer, &frame, offsetof(struct frame, info)) < 0)
        return false;
    const greg_t *const saved = frame.registers.gregs;
    for (size_t i = 0; i < sizeof offsets; i++)
        *register_of(registers, i) = (uint64_t)saved[i];
    registers->rflags =
        (registers->rflags & ~(uint64_t)RFLAGS_USER) | ((uint64_t)saved[REG_EFL] & RFLAGS_USER);
    registers->vector = 0;
    *state = (struct frame_state){frame.mask, frame.stack};
    return registers->rip < USER_END &&
           (!frame.registers.fpregs || pop_vectors(context, (uintptr_t)frame.registers.fpregs));
}

/* x87's flags and SSE's have one order. Of several that are not masked, Linux names the first here.
 */
static int float_code(uint32_t raised, uint32_t masked)
{
    static const struct {
        uint32_t flags;
        int code;
    } codes[] = {{0x01, FPE_FLTINV},
                 {0x04, FPE_FLTDIV},
                 {0x08, FPE_FLTOVF},
                 {0x12, FPE_FLTUND},
                 {0x20, FPE_FLTRES}};
    for (size_t i = 0; i < COUNT(codes); i++)
        if (raised & ~masked & codes[i].flags)
            return codes[i].code;
    return FPE_FLTUNK;
}

int frame_fault_code(const struct context *context, int signal)
{
    const struct vector_header *const header = (const struct vector_header *)context->vector_state;
    switch (context->registers.vector) {
    case VECTOR_DIVIDE:
        return FPE_INTDIV;
    case VECTOR_DEBUG:
        return TRAP_TRACE;
    case VECTOR_X87:
        return float_code(header->status, header->control);
    case VECTOR_ALIGNMENT:
        return BUS_ADRALN;
    case VECTOR_SIMD:
        return float_code(header->mxcsr, header->mxcsr >> MXCSR_MASKS_AT);
    default:
        return signal == SIGILL ? ILL_ILLOPN : SI_KERNEL;
    }
}

int frame_sve_bytes(void)
{
    return 0;
}

/* The kernel sets and gets FS and GS. */
LINUX_CALL(arch_prctl)
{
    const int option = (int)call->arg[0];
    const uint64_t features =
        option == ARCH_GET_XCOMP_SUPP ? enabled_features() : permitted_features();
    if (option == ARCH_GET_XCOMP_SUPP || option == ARCH_GET_XCOMP_PERM)
        return call_write(call->arg[1], &features, sizeof features);
    if (option != ARCH_REQ_XCOMP_PERM)
        return -EINVAL;
    if (call->arg[1] != TILE_DATA || (enabled_features() & TILES) != TILES)
        return -EOPNOTSUPP;
    process.uses_tiles = true;
    return 0;
}
