/* A CPU's control registers, and the state that a thread keeps in it. */
#include "kernel/cpu.h"

#include "kernel/memory/space.h"
#include "x86.h"

#define CR0_RUNNING 0x80010033u /* paging, write protection, native x87 errors; caches on */

#define CR4_PAE        BIT(5)
#define CR4_MCE        BIT(6)
#define CR4_PCE        BIT(8) /* RDPMC in ring 3 */
#define CR4_OSFXSR     BIT(9)
#define CR4_OSXMMEXCPT BIT(10)
#define CR4_FSGSBASE   BIT(16)
#define CR4_OSXSAVE    BIT(18)

#define MSR_PAT            0x277u
#define MSR_XFD            0x1c4u
#define MSR_STAR           0xc0000081u
#define MSR_LSTAR          0xc0000082u
#define MSR_SFMASK         0xc0000084u
#define MSR_KERNEL_GS_BASE 0xc0000102u
#define MSR_TSC_AUX        0xc0000103u

#define EFER_SCE BIT(0)
#define EFER_NXE BIT(11)

/* The reset value, but with entry 1 write-combining. */
#define PAT_VALUE UINT64_C(0x0007040600070106)

#define RFLAGS_START   0x202u   /* interrupts on */
#define RFLAGS_SYSCALL 0x47700u /* cleared on entry: TF, IF, DF, IOPL, NT and AC */

#define XCR0_UP_TO_AVX512 UINT64_C(0xe7)
#define XCR0_AMX          UINT64_C(0x60000)

/* In the FXSAVE area, and their reset values. */
#define X87_CONTROL_AT 0
#define X87_CONTROL    0x37f
#define MXCSR_AT       24
#define MXCSR          0x1f80

extern const char syscall_entry[];
extern const uint64_t boot_root[512];
bool enter_task(struct registers *registers, struct arch_cpu *cpu);

uint64_t pte_no_execute;
static uint64_t saved_components; /* XCR0, or 0 without XSAVE */

static void load_vector_unit(uint64_t cr4)
{
    /* A hypervisor may offer XSAVE, and cut off the leaf that describes it. */
    const bool xsave = cpuid(1, 0).ecx & BIT(26) && cpuid(0xd, 0).eax;
    __asm__ volatile("mov %0, %%cr4" : : "r"(cr4 | (xsave ? CR4_OSXSAVE : 0)));
    if (!xsave)
        return;
    saved_components = cpuid(0xd, 0).eax & (XCR0_UP_TO_AVX512 | XCR0_AMX);
    const struct cpuid tiles = cpuid(0xd, 18);
    if (tiles.ebx + tiles.eax > VECTOR_STATE_BYTES)
        saved_components &= ~XCR0_AMX;
    __asm__ volatile("xsetbv" : : "c"(0), "a"((uint32_t)saved_components), "d"(0));
    if (cpuid(0xd, 1).eax & BIT(4))
        msr_write(MSR_XFD, 0);
}

void arch_cpu_repair(void)
{
    const uint32_t extended = cpuid(0x80000001, 0).edx;
    pte_no_execute = extended & BIT(20) ? BIT(63) : 0;
    __asm__ volatile("mov %0, %%cr0; mov %1, %%dr7; mov %2, %%cr8"
                     :
                     : "r"((uint64_t)CR0_RUNNING), "r"(UINT64_C(0)), "r"((uint64_t)PRIORITY_CLASS));
    load_vector_unit(CR4_PAE | CR4_MCE | CR4_PCE | CR4_OSFXSR | CR4_OSXMMEXCPT |
                     (cpuid(7, 0).ebx & BIT(0) ? CR4_FSGSBASE : 0));
    traps_load();

    msr_write(MSR_EFER, msr_read(MSR_EFER) | EFER_SCE | (pte_no_execute ? EFER_NXE : 0));
    msr_write(MSR_STAR, (uint64_t)(USER_SS - 8) << 48 | (uint64_t)KERNEL_CS << 32);
    msr_write(MSR_LSTAR, (uint64_t)syscall_entry);
    msr_write(MSR_SFMASK, RFLAGS_SYSCALL);
    msr_write(MSR_KERNEL_GS_BASE, (uint64_t)this_cpu());
    msr_write(MSR_PAT, PAT_VALUE);
    if (extended & BIT(27))
        msr_write(MSR_TSC_AUX, this_cpu()->index); /* RDTSCP returns it */
}

void arch_cpu_init(void)
{
    traps_load();
    identify_cpu(); /* before the rest, since it uncovers CPUID bits that firmware may hide */
    arch_cpu_repair();
    smp_settle_cpu();
}

unsigned largest_page_level(void)
{
    return cpuid(0x80000001, 0).edx & BIT(26) ? 2 : 1;
}

void arch_use_kernel_space(uint64_t root)
{
    ((uint64_t *)physical(root))[511] = boot_root[511]; /* the image */
    arch_space_load(root);
}

void arch_space_init(uint64_t root)
{
    const uint64_t half = PAGE_BYTES / 2;
    memcpy(physical(root + half), physical(kernel_space.root + half), half);
}

void arch_space_load(uint64_t root)
{
    __asm__ volatile("mov %0, %%cr3" : : "r"(root) : "memory");
}

void arch_code_written(const void *start, size_t size)
{
    /* Instruction fetch sees stores by itself. */
    (void)start;
    (void)size;
}

void arch_context_init(struct context *context, uint64_t ip, uint64_t sp, bool privileged)
{
    context->registers = (struct registers){.rip = ip,
                                            .cs = privileged ? KERNEL_CS : USER_CS,
                                            .rflags = RFLAGS_START,
                                            .rsp = sp,
                                            .ss = privileged ? KERNEL_SS : USER_SS};
    memcpy(context->vector_state + X87_CONTROL_AT, &(uint16_t){X87_CONTROL}, sizeof(uint16_t));
    memcpy(context->vector_state + MXCSR_AT, &(uint32_t){MXCSR}, sizeof(uint32_t));
}

void arch_context_fork(struct context *child, uint64_t sp, const uint64_t *tls)
{
    arch_context_save(child);
    child->registers = this_cpu()->current->context.registers;
    child->registers.rax = 0;
    child->registers.rsp = sp ?: child->registers.rsp;
    child->fs_base = tls ? *tls : child->fs_base;
}

void arch_context_save(struct context *context)
{
    if (saved_components)
        __asm__ volatile("xsave64 %0" : "+m"(context->vector_state) : "a"(-1), "d"(-1));
    else
        __asm__ volatile("fxsave64 %0" : "+m"(context->vector_state));
    context->fs_base = msr_read(MSR_FS_BASE);
    context->gs_base = msr_read(MSR_GS_BASE);
}

void arch_context_load(const struct context *context)
{
    if (saved_components)
        __asm__ volatile("xrstor64 %0" : : "m"(context->vector_state), "a"(-1), "d"(-1));
    else
        __asm__ volatile("fxrstor64 %0" : : "m"(context->vector_state));
    msr_write(MSR_FS_BASE, context->fs_base);
    msr_write(MSR_GS_BASE, context->gs_base);
}

bool arch_enter(struct context *context)
{
    return enter_task(&context->registers, &this_cpu()->arch);
}

uint64_t arch_hwcap(unsigned word)
{
    return word == 1 ? cpuid(1, 0).edx : 0;
}
