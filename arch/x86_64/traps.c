/* Descriptor tables, and what each trap leads to. Intel SDM vol. 3A, "Interrupts and Exceptions".
 */
#include <asm/signal.h>

#include "apic.h"
#include "kernel/faults.h"
#include "kernel/interrupts.h"
#include "kernel/task.h"
#include "x86.h"

#define VECTOR_BREAKPOINT    3
#define VECTOR_DOUBLE_FAULT  8
#define VECTOR_PROTECTION    13
#define VECTOR_PAGE_FAULT    14
#define VECTOR_MACHINE_CHECK 18
#define EXCEPTIONS           32

#define FAULT_WRITE BIT(1)
#define FAULT_FETCH BIT(4)

#define RFLAGS_CLEAR 2 /* bit 1 is always set */

extern const char trap_stubs[], text_start[], text_end[];
extern const char enter_task[], syscall_entry[], syscall_sp_saved[], leave_task[];
extern const char msr_read_may_fault[], msr_write_may_fault[], msr_failed[];

/* Called from entry.S. */
void trap(struct registers *frame);

static const struct {
    const char *name;
    uint32_t signal;
} exceptions[EXCEPTIONS] = {
    [0] = {"divide error", SIGFPE},
    [1] = {"debug trap", SIGTRAP},
    [3] = {"breakpoint", SIGTRAP},
    [4] = {"overflow trap", SIGSEGV},
    [6] = {"invalid opcode", SIGILL},
    [7] = {"vector unit switched off", SIGILL},
    [8] = {"double fault", SIGSEGV},
    [10] = {"invalid TSS", SIGSEGV},
    [11] = {"segment not present", SIGBUS},
    [12] = {"stack fault", SIGBUS},
    [13] = {"general protection fault", SIGSEGV},
    [14] = {"page fault on read", SIGSEGV},
    [16] = {"x87 floating-point error", SIGFPE},
    [17] = {"alignment check", SIGBUS},
    [19] = {"SIMD floating-point error", SIGFPE},
    [21] = {"control-flow protection fault", SIGSEGV},
};

static enum trap_stack stack_for(uint64_t vector)
{
    switch (vector) {
    case VECTOR_NMI:
        return STACK_NMI;
    case VECTOR_DOUBLE_FAULT:
        return STACK_DOUBLE_FAULT;
    case VECTOR_MACHINE_CHECK:
        return STACK_MACHINE_CHECK;
    default:
        return vector < EXCEPTIONS ? STACK_FAULT : STACK_INTERRUPT;
    }
}

struct __attribute__((packed)) table_pointer {
    uint16_t limit;
    const void *base;
};

static void load_gdt(struct arch_cpu *cpu)
{
    const uint64_t tss = (uint64_t)&cpu->tss;
    cpu->tss.io_map = sizeof cpu->tss; /* no ports for ring 3 */
    for (unsigned i = 0; i < TRAP_STACKS; i++)
        cpu->tss.ist[i + 1] = (uint64_t)(cpu->stacks + i + 1);

    cpu->gdt[KERNEL_CS / 8] = 0x00af9b000000ffff;
    cpu->gdt[KERNEL_SS / 8] = 0x00cf93000000ffff;
    cpu->gdt[USER_SS / 8] = 0x00cff3000000ffff;
    cpu->gdt[USER_CS / 8] = 0x00affb000000ffff;
    cpu->gdt[TASK_TSS / 8] = (sizeof cpu->tss - 1) | (uint64_t)field(tss, 23, 0) << 16 |
                             UINT64_C(0x89) << 40 | (uint64_t)field(tss, 31, 24) << 56;
    cpu->gdt[TASK_TSS / 8 + 1] = tss >> 32;

    const struct table_pointer pointer = {sizeof cpu->gdt - 1, cpu->gdt};
    __asm__ volatile("lgdt %0; mov %w1, %%ss; mov %w2, %%ds; mov %w2, %%es; mov %w2, %%fs;"
                     "mov %w2, %%gs; ltr %w3"
                     :
                     : "m"(pointer), "r"(KERNEL_SS), "r"(0), "r"(TASK_TSS)
                     : "memory");
}

void traps_load(void)
{
    static _Alignas(16) uint64_t idt[256][2];
    const bool built = idt[COUNT(idt) - 1][1];
    for (uint64_t vector = 0; vector < COUNT(idt) && !built; vector++) {
        const uint64_t stub = (uint64_t)trap_stubs + vector * TRAP_STUB_BYTES;
        /* An interrupt gate; a task may raise INT3 itself, so that it is named as such. */
        const uint64_t type = vector == VECTOR_BREAKPOINT ? 0xee : 0x8e;
        idt[vector][0] = field(stub, 15, 0) | KERNEL_CS << 16 |
                         (uint64_t)(stack_for(vector) + 1) << 32 | type << 40 |
                         (uint64_t)field(stub, 31, 16) << 48;
        idt[vector][1] = stub >> 32;
    }
    this_cpu()->arch.nmi_handler = nmi_entry;
    load_gdt(&this_cpu()->arch);
    const struct table_pointer pointer = {sizeof idt - 1, idt};
    __asm__ volatile("lidt %0" : : "m"(pointer) : "memory");
}

/* Makes the trap's IRET return from arch_enter, and not to the task. */
static void take_out(struct registers *frame)
{
    struct arch_cpu *const cpu = &this_cpu()->arch;
    *cpu->registers = *frame;
    *frame = (struct registers){.rip = (uint64_t)leave_task,
                                .cs = KERNEL_CS,
                                .rflags = RFLAGS_CLEAR,
                                .rsp = cpu->kernel_sp,
                                .ss = KERNEL_SS};
}

static void fault(struct registers *frame)
{
    const struct thread *const thread = this_cpu()->current;
    const bool paging = frame->vector == VECTOR_PAGE_FAULT;
    const char *name = exceptions[frame->vector].name ?: "unknown exception";
    uint64_t address;
    __asm__ volatile("mov %%cr2, %0" : "=r"(address));
    if (paging && frame->error & (FAULT_WRITE | FAULT_FETCH))
        name = frame->error & FAULT_FETCH ? "page fault on execute" : "page fault on write";

    if (frame->vector == VECTOR_PROTECTION && (frame->rip == (uint64_t)msr_read_may_fault ||
                                               frame->rip == (uint64_t)msr_write_may_fault)) {
        frame->rip = (uint64_t)msr_failed;
    } else if (frame->vector == VECTOR_MACHINE_CHECK) {
        /* It is not the task's doing, and nothing that the CPU computes can be trusted now. */
        panic("machine check on CPU %u at 0x%lx: the hardware reports an error", this_cpu()->index,
              frame->rip);
    } else if (!thread || thread->in_kernel) {
        panic("%s in the kernel at 0x%lx (error 0x%lx, CR2 0x%lx, RCX 0x%lx)", name, frame->rip,
              frame->error, address, frame->rcx);
    } else {
        const unsigned access = frame->error & FAULT_FETCH   ? MAP_READ | MAP_EXECUTE
                                : frame->error & FAULT_WRITE ? MAP_READ | MAP_WRITE
                                                             : MAP_READ;
        fault_note(&(struct fault){
            .cause = name,
            .signal = exceptions[frame->vector].signal ?: SIGSEGV,
            .access = paging ? access : 0,
            .has_address = paging,
            .ip = frame->rip - (frame->vector == VECTOR_BREAKPOINT), /* INT3 has already retired */
            .address = address,
        });
        take_out(frame);
    }
}

static bool within(uint64_t address, const void *start, const void *end)
{
    return address >= (uint64_t)start && address < (uint64_t)end;
}

/* On the way into or out of a task. A cheap system call spends much of its time there. */
static bool is_crossing(const struct cpu *cpu, const struct registers *frame)
{
    return job_thread(cpu) && !cpu->current->in_kernel &&
           within(frame->rip, text_start, text_end) &&
           (within(frame->rip, enter_task, leave_task) ||
            within(frame->rsp, cpu->worker_stack, cpu->worker_stack + COUNT(cpu->worker_stack)));
}

/* Serves it as if in the system call, so that a sample has the task's callers. */
static void overflow_in_crossing(struct cpu *cpu, struct registers frame)
{
    if (within(frame.rip, syscall_entry, leave_task)) {
        /* What the entry is about to save. It changes RSP only once it has saved that. */
        struct registers *const saved = cpu->arch.registers;
        saved->rip = frame.rcx;
        saved->rbp = frame.rbp;
        saved->rsp =
            within(frame.rip, syscall_entry, syscall_sp_saved) ? frame.rsp : cpu->arch.task_sp;
    }
    if (within(frame.rip, enter_task, arch_switch))
        frame.rbp = 0; /* it may be the task's */
    cpu->current->in_kernel = true;
    counters_overflow(cpu, &frame);
    cpu->current->in_kernel = false;
}

/* Any NMI may be a late overflow or the platform's, so an unexplained one is no error. */
static void nmi(struct registers *frame)
{
    struct cpu *const cpu = this_cpu();
    if (UNLIKELY(is_crossing(cpu, frame)))
        overflow_in_crossing(cpu, *frame);
    else
        counters_overflow(cpu, frame);
    /* The one case where an NMI leaves a task: it has ended, and may have interrupts off. */
    if (job.privileged && job_has_ended() && job_thread(cpu) && !cpu->current->in_kernel &&
        !within(frame->rip, text_start, text_end))
        take_out(frame);
}

void trap(struct registers *frame)
{
    if (frame->vector == VECTOR_NMI) {
        nmi(frame);
    } else if (frame->vector < EXCEPTIONS) {
        fault(frame);
    } else if (frame->vector != VECTOR_SPURIOUS) {
        if (frame->vector == VECTOR_TIMER)
            interrupt_from_timer(frame);
        apic_end_interrupt();
        if (interrupt_finish())
            take_out(frame);
    }
}
