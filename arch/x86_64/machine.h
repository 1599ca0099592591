/* x86-64's types and inline operations for the portable kernel. kernel/arch.h has the rest. */
#pragma once

#include "abi.h"
#include "abi/x86_64.h"
#include "kernel/base.h"
#include "kernel/mapping.h"
#include "layout.h"
#include "pmu/shortcut_state.h"
#include "pmu/state.h"

#define ARCH_NAME "x86_64"

#define INSTRUCTION_ALIGN 1
#define CLONE_TLS_IS_LAST true
#define MAP_LOW           0x40u /* MAP_32BIT */

#define TRAP_STACK_BYTES (6 * KIB)

struct __attribute__((packed)) tss {
    uint32_t reserved;
    uint64_t rsp[3], ist[8], reserved_too; /* ist[0] is reserved as well */
    uint16_t reserved_last, io_map;
};

enum trap_stack {
    STACK_FAULT,
    STACK_INTERRUPT,
    STACK_DOUBLE_FAULT,
    STACK_MACHINE_CHECK,
    STACK_NMI, /* last, so that its frame lies just below the shortcut */
    TRAP_STACKS,
};

struct arch_cpu {
    uint64_t kernel_sp, task_sp; /* around a system call */
    struct registers *registers; /* of the thread that arch_enter runs */
    struct x86_pmu pmu;
    uint64_t activity_has; /* ABI_HAS_* */
    uint64_t gdt[7];
    struct tss tss;
    _Alignas(16) uint8_t stacks[TRAP_STACKS][TRAP_STACK_BYTES];
    struct shortcut shortcut;
    void (*nmi_handler)(void); /* apart, so that it is whole while the shortcut is written */
};

_Static_assert(offsetof(struct registers, r11) == REGISTERS_R11 &&
                   offsetof(struct registers, rcx) == REGISTERS_RCX &&
                   offsetof(struct registers, vector) == REGISTERS_VECTOR &&
                   offsetof(struct registers, rsp) == REGISTERS_RSP &&
                   offsetof(struct arch_cpu, registers) == CPU_REGISTERS,
               "entry.S knows these offsets");

static ALWAYS_INLINE uint64_t stack_pointer(void)
{
    uint64_t sp;
    __asm__("mov %%rsp, %0" : "=r"(sp));
    return sp;
}

static inline void interrupts_on(void)
{
    __asm__ volatile("sti" : : : "memory");
}

static inline void interrupts_off(void)
{
    __asm__ volatile("cli" : : : "memory");
}

/* With interrupts off. STI holds them back for one instruction, so none is missed. */
static inline void wait_for_interrupt(void)
{
    __asm__ volatile("sti; hlt; cli" : : : "memory");
}

static inline void spin_pause(void)
{
    __asm__ volatile("pause" : : : "memory");
}

static inline uint64_t clock_ticks(void)
{
    uint32_t low, high;
    __asm__ volatile("lfence; rdtsc" : "=a"(low), "=d"(high));
    return (uint64_t)high << 32 | low;
}

/* No fence: the kernel reads counters that stand still, or reads them again later. */
static ALWAYS_INLINE uint64_t counter_hardware_read(uint32_t reader)
{
    uint64_t low, high;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(reader));
    return high << 32 | low;
}

static ALWAYS_INLINE void copy_words(void *to, const void *from, uint64_t count)
{
    __asm__ volatile("rep movsq" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
}

static inline uint64_t registers_ip(const struct registers *registers)
{
    return registers->rip;
}

static inline uint64_t registers_sp(const struct registers *registers)
{
    return registers->rsp;
}

static inline uint64_t registers_kernel_sp(const struct registers *registers)
{
    return registers->rsp;
}

static inline uint64_t registers_fp(const struct registers *registers)
{
    return registers->rbp;
}

/* The one other register that unwind tables may find a frame by. */
static inline uint64_t registers_spare(const struct registers *registers)
{
    return registers->rbx;
}

static inline uint64_t registers_link(const struct registers *registers)
{
    (void)registers;
    return 0;
}

/* Returns the system call's number, and fills in its six arguments. */
static inline uint64_t context_call(const struct context *context, uint64_t *arg)
{
    const struct registers *const from = &context->registers;
    arg[0] = from->rdi;
    arg[1] = from->rsi;
    arg[2] = from->rdx;
    arg[3] = from->r10;
    arg[4] = from->r8;
    arg[5] = from->r9;
    return from->rax;
}

static inline void context_return(struct context *context, uint64_t result)
{
    context->registers.rax = result;
}

/* Page-table entries: Intel SDM vol. 3A, "4-level paging". Bits 9 to 11 are software's. */
#define PTE_PRESENT  BIT(0)
#define PTE_WRITE    BIT(1)
#define PTE_USER     BIT(2)
#define PTE_PWT      BIT(3) /* cpu.c makes this write-combining */
#define PTE_PCD      BIT(4)
#define PTE_ACCESSED BIT(5)
#define PTE_DIRTY    BIT(6)
#define PTE_LARGE    BIT(7)
#define PTE_TABLE    BIT(9)
#define PTE_BORROWED BIT(10)
#define PTE_ADDRESS  UINT64_C(0x000ffffffffff000)

extern uint64_t pte_no_execute; /* bit 63, unless the firmware has hidden it */

static inline bool entry_is_table(uint64_t entry)
{
    return entry & PTE_TABLE;
}

static inline uint64_t entry_address(uint64_t entry)
{
    return entry & PTE_ADDRESS;
}

static inline uint64_t entry_for_table(uint64_t table, bool privileged)
{
    (void)privileged;
    return table | PTE_TABLE | PTE_PRESENT | PTE_WRITE | PTE_USER | PTE_ACCESSED;
}

/* Accessed and dirty from the start: setting them would cost a measurement a microcode assist. */
static inline uint64_t entry_for_page(uint64_t frame, unsigned flags, unsigned level)
{
    return frame | PTE_ACCESSED | PTE_DIRTY | (level ? PTE_LARGE : 0) |
           (flags & MAP_READ ? PTE_PRESENT : 0) | (flags & MAP_WRITE ? PTE_WRITE : 0) |
           (flags & MAP_EXECUTE ? 0 : pte_no_execute) | (flags & MAP_USER ? PTE_USER : 0) |
           (flags & MAP_BORROWED ? PTE_BORROWED : 0) |
           (flags & MAP_DEVICE ? PTE_PCD | PTE_PWT : 0) | (flags & MAP_COMBINE ? PTE_PWT : 0);
}

static inline unsigned entry_flags(uint64_t entry)
{
    return (entry & PTE_PRESENT ? MAP_READ : 0) | (entry & PTE_WRITE ? MAP_WRITE : 0) |
           (entry & BIT(63) ? 0 : MAP_EXECUTE) | (entry & PTE_USER ? MAP_USER : 0) |
           (entry & PTE_BORROWED ? MAP_BORROWED : 0);
}

unsigned largest_page_level(void);
