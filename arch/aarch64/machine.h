/* AArch64's types and inline operations for the portable kernel. kernel/arch.h has the rest. */
#pragma once

#include "abi.h"
#include "abi/aarch64.h"
#include "kernel/base.h"
#include "kernel/mapping.h"
#include "layout.h"
#include "shortcut_state.h"

#define ARCH_NAME "aarch64"

#define INSTRUCTION_ALIGN 4
#define CLONE_TLS_IS_LAST false
#define MAP_LOW           0u /* Linux has no MAP_32BIT here */

#define EVENT_COUNTERS 31

#define SYSREG_READ(name)                                                                          \
    __extension__({                                                                                \
        uint64_t sysreg_value;                                                                     \
        __asm__ volatile("mrs %0, " #name : "=r"(sysreg_value));                                   \
        sysreg_value;                                                                              \
    })
#define SYSREG_WRITE(name, value)                                                                  \
    __asm__ volatile("msr " #name ", %0" : : "r"((uint64_t)(value)) : "memory")
#define BARRIER(text) __asm__ volatile("" text "" : : : "memory")

struct arm_pmu {
    uint32_t interrupt;
    uint32_t count;                /* of event counters */
    bool stalls;                   /* pmu_companion.c */
    uint64_t type[EVENT_COUNTERS]; /* as written */
    uint32_t companion[EVENT_COUNTERS];
    uint32_t accompanied, companions; /* sets of counters, while they run */
};

struct arch_cpu {
    struct shortcut shortcut; /* first, for shortcut_irq.S */
    struct arm_pmu pmu;
    volatile void *private_interrupts; /* the GIC registers of this CPU's SGIs and PPIs */
    uint32_t gic_target;               /* GICv2: this CPU's bit in a target list */
    bool has_sve;
};

_Static_assert(offsetof(struct registers, pc) == REGISTERS_PC &&
                   sizeof(struct registers) == REGISTERS_BYTES,
               "entry.S knows these offsets");

static ALWAYS_INLINE uint64_t stack_pointer(void)
{
    uint64_t sp;
    __asm__("mov %0, sp" : "=r"(sp));
    return sp;
}

static inline void interrupts_on(void)
{
    BARRIER("msr daifclr, #2");
}

static inline void interrupts_off(void)
{
    BARRIER("msr daifset, #2");
}

/* With interrupts off. WFI wakes for a masked interrupt, and the ISB makes sure that it is taken.
 */
static inline void wait_for_interrupt(void)
{
    BARRIER("dsb sy; wfi; msr daifclr, #2; isb; msr daifset, #2");
}

static inline void spin_pause(void)
{
    BARRIER("yield");
}

/* Cortex-A73 erratum 858921: a reading can be wrong while bit 32 changes. */
static inline uint64_t clock_ticks(void)
{
    BARRIER("isb");
    const uint64_t first = SYSREG_READ(cntvct_el0), second = SYSREG_READ(cntvct_el0);
    return (first ^ second) & BIT(32) ? first : second;
}

/* pmu_registers.S. Reader 31 is the cycle counter. */
uint64_t counter_hardware_read(uint32_t reader);

static ALWAYS_INLINE void copy_words(void *to, const void *from, uint64_t count)
{
    memcpy(to, from, 8 * count);
}

static inline uint64_t registers_ip(const struct registers *registers)
{
    return registers->pc;
}

static inline uint64_t registers_sp(const struct registers *registers)
{
    return registers->sp;
}

static inline uint64_t registers_fp(const struct registers *registers)
{
    return registers->x[29];
}

/* A trap in the kernel puts its frame just below. */
static inline uint64_t registers_kernel_sp(const struct registers *registers)
{
    return (uint64_t)registers + REGISTERS_BYTES;
}

/* The one other register that unwind tables may find a frame by. */
static inline uint64_t registers_spare(const struct registers *registers)
{
    (void)registers;
    return 0;
}

static inline uint64_t registers_link(const struct registers *registers)
{
    return registers->x[30];
}

/* Returns the system call's number, and fills in its six arguments. */
static inline uint64_t context_call(const struct context *context, uint64_t *arg)
{
    for (unsigned i = 0; i < 6; i++)
        arg[i] = context->registers.x[i];
    return (uint32_t)context->registers.x[8];
}

static inline void context_return(struct context *context, uint64_t result)
{
    context->registers.x[0] = result;
}

/* Descriptors: Arm ARM, "VMSAv8-64 translation table format". Bits 55 to 58 are software's. */
#define PTE_VALID         BIT(0)
#define PTE_NOT_BLOCK     BIT(1) /* a table, or a 4 KiB page */
#define PTE_DEVICE        BIT(2) /* this and the next choose an attribute of MAIR_VALUE */
#define PTE_UNCACHED      BIT(3)
#define PTE_USER          BIT(6)
#define PTE_READ_ONLY     BIT(7)
#define PTE_INNER_SHARED  (BIT(8) | BIT(9))
#define PTE_ACCESSED      BIT(10)
#define PTE_NOT_GLOBAL    BIT(11)
#define PTE_NO_EXECUTE    (BIT(53) | BIT(54))
#define PTE_BORROWED      BIT(55)
#define PTE_TABLE_NO_USER BIT(61)
#define PTE_ADDRESS       UINT64_C(0x0000fffffffff000)

static inline bool entry_is_table(uint64_t entry)
{
    return entry & PTE_NOT_BLOCK;
}

static inline uint64_t entry_address(uint64_t entry)
{
    return entry & PTE_ADDRESS;
}

/* EL1 never executes a page that EL0 can write, so a privileged task's tables shut EL0 out. */
static inline uint64_t entry_for_table(uint64_t table, bool privileged)
{
    return table | PTE_VALID | PTE_NOT_BLOCK | (privileged ? PTE_TABLE_NO_USER : 0);
}

static inline uint64_t entry_for_page(uint64_t frame, unsigned flags, unsigned level)
{
    return frame | PTE_ACCESSED | PTE_INNER_SHARED | (level ? 0 : PTE_NOT_BLOCK) |
           (flags & MAP_READ ? PTE_VALID : 0) | (flags & MAP_WRITE ? 0 : PTE_READ_ONLY) |
           (flags & MAP_EXECUTE ? 0 : PTE_NO_EXECUTE) |
           (flags & MAP_USER ? PTE_USER | PTE_NOT_GLOBAL : 0) |
           (flags & MAP_BORROWED ? PTE_BORROWED : 0) | (flags & MAP_DEVICE ? PTE_DEVICE : 0) |
           (flags & MAP_COMBINE ? PTE_UNCACHED : 0);
}

static inline unsigned entry_flags(uint64_t entry)
{
    return (entry & PTE_VALID ? MAP_READ : 0) | (entry & PTE_READ_ONLY ? 0 : MAP_WRITE) |
           (entry & PTE_NO_EXECUTE ? 0 : MAP_EXECUTE) | (entry & PTE_USER ? MAP_USER : 0) |
           (entry & PTE_BORROWED ? MAP_BORROWED : 0);
}

static inline unsigned largest_page_level(void)
{
    return 2;
}
