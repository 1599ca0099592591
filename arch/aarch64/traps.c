/* What each trap leads to. Arm ARM, "ESR_EL1, Exception Syndrome Register". */
#include <asm/signal.h>

#include "arm.h"
#include "gic.h"
#include "kernel/cpu.h"
#include "kernel/faults.h"
#include "kernel/interrupts.h"

/* Exception classes. An abort from EL1 has the class after that of one from EL0. */
enum {
    CLASS_UNKNOWN = 0x00,
    CLASS_ILLEGAL_STATE = 0x0e,
    CLASS_CALL = 0x15,
    CLASS_SYSTEM_REGISTER = 0x18,
    CLASS_FETCH_ABORT = 0x20,
    CLASS_PC_ALIGNMENT = 0x22,
    CLASS_DATA_ABORT = 0x24,
    CLASS_SP_ALIGNMENT = 0x26,
    CLASS_FLOATING_POINT = 0x2c,
    CLASS_SYSTEM_ERROR = 0x2f,
    CLASS_BREAKPOINT = 0x3c,
};

#define ABORT_WRITE          BIT(6)
#define ABORT_MAINTENANCE    BIT(8) /* of a cache: it shows as a write, and needs only to read */
#define ABORT_LAST_OF_PAGING 0x0f   /* the status codes up to this are the tables' doing */
#define ABORT_ALIGNMENT      0x21

/* Called from entry.S. */
uint32_t trap(struct registers *frame, uint32_t kind);

static struct fault describe_abort(uint64_t syndrome, const char *paging, unsigned access)
{
    const uint32_t status = field(syndrome, 5, 0);
    if (status <= ABORT_LAST_OF_PAGING)
        return (struct fault){paging, SIGSEGV, access, .has_address = true};
    if (status == ABORT_ALIGNMENT)
        return (struct fault){"alignment fault", SIGBUS, .has_address = true};
    return (struct fault){.cause = "external abort", .signal = SIGBUS};
}

static struct fault describe(uint64_t syndrome)
{
    switch (field(syndrome, 31, 26)) {
    case CLASS_FETCH_ABORT:
    case CLASS_FETCH_ABORT + 1:
        return describe_abort(syndrome, "page fault on execute", MAP_READ | MAP_EXECUTE);
    case CLASS_DATA_ABORT:
    case CLASS_DATA_ABORT + 1:
        return (syndrome & (ABORT_WRITE | ABORT_MAINTENANCE)) == ABORT_WRITE
                   ? describe_abort(syndrome, "page fault on write", MAP_READ | MAP_WRITE)
                   : describe_abort(syndrome, "page fault on read", MAP_READ);
    case CLASS_PC_ALIGNMENT:
        return (struct fault){.cause = "misaligned program counter", .signal = SIGBUS};
    case CLASS_SP_ALIGNMENT:
        return (struct fault){.cause = "misaligned stack pointer", .signal = SIGBUS};
    case CLASS_SYSTEM_REGISTER:
        return (struct fault){.cause = "privileged instruction", .signal = SIGILL};
    case CLASS_ILLEGAL_STATE:
        return (struct fault){.cause = "illegal exception return", .signal = SIGILL};
    case CLASS_FLOATING_POINT:
        return (struct fault){.cause = "floating-point error", .signal = SIGFPE};
    case CLASS_SYSTEM_ERROR:
        return (struct fault){.cause = "system error", .signal = SIGBUS};
    case CLASS_BREAKPOINT:
        return (struct fault){.cause = "breakpoint", .signal = SIGTRAP};
    default:
        return (struct fault){.cause = "undefined instruction", .signal = SIGILL};
    }
}

static uint32_t exception(struct registers *frame)
{
    const uint64_t syndrome = SYSREG_READ(esr_el1);
    const uint32_t class = field(syndrome, 31, 26);
    const struct thread *const thread = this_cpu()->current;
    const bool in_task = thread && !thread->in_kernel;
    if (in_task && class == CLASS_CALL)
        return TRAP_CALL;

    const uint64_t address = SYSREG_READ(far_el1);
    struct fault fault = describe(syndrome);
    if (fault.signal == SIGILL &&
        (register_fault_caught(frame) || (in_task && emulate_id_read(frame))))
        return TRAP_RESUME;
    if (!in_task)
        panic("%s in the kernel at 0x%lx (ESR 0x%lx, FAR 0x%lx, LR 0x%lx)", fault.cause, frame->pc,
              syndrome, address, frame->x[30]);
    fault.ip = frame->pc;
    /* The CPU ignores the top byte of an address in the lower half, but reports it. */
    fault.address = address & BIT(55) ? address : address & low_bits(56);
    fault_note(&fault);
    return TRAP_TAKE_OUT;
}

/* The timer and the PMU hold their line until they are served, so that comes before the end. */
static uint32_t interrupt(const struct registers *frame)
{
    struct cpu *const cpu = this_cpu();
    const uint32_t token = gic_accept(), id = token & GIC_ID_MASK;
    if (id >= GIC_FIRST_SPECIAL)
        return TRAP_RESUME;
    if (id == timer_interrupt)
        interrupt_from_timer(frame);
    else if (id != GIC_KICK && id == cpu->arch.pmu.interrupt)
        pmu_interrupt(cpu, frame);
    gic_end(token);
    return interrupt_finish() ? TRAP_TAKE_OUT : TRAP_RESUME;
}

uint32_t trap(struct registers *frame, uint32_t kind)
{
    return kind == TRAP_IRQ || kind == TRAP_FIQ ? interrupt(frame) : exception(frame);
}
