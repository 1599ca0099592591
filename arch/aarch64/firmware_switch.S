/*
 * Turns between UEFI firmware, at EL2 or EL1, and the kernel: see boot/uefi.h. Each turn passes
 * through the image's physical address with the MMU off, where nothing but code is read.
 */
#include "macros.inc"

#define EL2_NOW (2 << 2)

.macro push_preserved
    stp x29, x30, [sp, #-112]!
    stp x18, x19, [sp, #16]
    stp x20, x21, [sp, #32]
    stp x22, x23, [sp, #48]
    stp x24, x25, [sp, #64]
    stp x26, x27, [sp, #80]
    str x28, [sp, #96]
.endm

/* Moves the firmware's system registers to or from X2 to X7. */
.macro each_register move, registers:vararg
    .set next, 2
    .irp register, \registers
    .irp n, 2, 3, 4, 5, 6, 7
    .if \n == next
    \move \register, x\n
    .endif
    .endr
    .set next, next + 1
    .endr
.endm
.macro from register, to
    mrs \to, \register
.endm

#define EL1_REGISTERS sctlr_el1, tcr_el1, ttbr0_el1, mair_el1, vbar_el1, cpacr_el1
#define EL2_REGISTERS sctlr_el2, hcr_el2, cptr_el2, vbar_el2, cnthctl_el2

/* The copy must reach memory itself, since it will also run with the caches off. */
function uefi_enter
    mrs x3, ctr_el0
    ubfx x3, x3, #16, #4
    mov x4, #4
    lsl x3, x4, x3
    address x4, image_start
    address x5, file_end
1:  add x6, x4, x2
    dc civac, x6
    add x4, x4, x3
    cmp x4, x5
    b.lo 1b
    dsb sy
    ic iallu
    dsb sy
    isb
    address x3, uefi_main
    add x3, x3, x2
    br x3
end uefi_enter

function uefi_yield
    msr daifset, #0xf
    push_preserved
    mrs x8, CurrentEL
    cmp x8, #EL2_NOW
    b.eq 1f
    each_register from, EL1_REGISTERS
    b 2f
1:  each_register from, EL2_REGISTERS
2:  mov x9, sp
    address x1, firmware_state
    stp x2, x3, [x1]
    stp x4, x5, [x1, #16]
    stp x6, x7, [x1, #32]
    stp x8, x9, [x1, #48]
    ldr x19, [x1, #64]
    mov x0, #0 /* no device tree */
    cbnz x19, 3f
    b start
3:  bl descend_to_el1
    ldr x30, =4f
    b enable_mmu
4:  address x0, kernel_space
    ldr x0, [x0]
    cbz x0, 5f /* a panic came before there was one */
    msr ttbr1_el1, x0
    isb
5:  mov x9, x19
resume:
    mov sp, x9
    ldp x18, x19, [sp, #16]
    ldp x20, x21, [sp, #32]
    ldp x22, x23, [sp, #48]
    ldp x24, x25, [sp, #64]
    ldp x26, x27, [sp, #80]
    ldr x28, [sp, #96]
    ldp x29, x30, [sp], #112
    ret
end uefi_yield

/* void firmware_turn(uint64_t to_physical): with identity_root as the task's space. */
function firmware_turn
    push_preserved
    address x1, firmware_state
    mov x2, sp
    str x2, [x1, #64]
    ldp x2, x3, [x1]
    ldp x4, x5, [x1, #16]
    ldp x6, x7, [x1, #32]
    ldp x8, x9, [x1, #48]
    cmp x8, #EL2_NOW
    b.ne 1f
    hvc #0
    .globl firmware_asked
firmware_asked:
1:  adr x1, 2f
    add x1, x1, x0
    br x1
2:  mov x10, x2
    ldr x2, =SCTLR_OFF
    msr sctlr_el1, x2
    isb
    each_register msr, EL1_REGISTERS
    isb
    tlbi vmalle1
    dsb nsh
    msr sctlr_el1, x10
    isb
    b resume
end firmware_turn

/* el2.S comes here for that HVC. */
function firmware_resume_el2
    mov x10, x2
    mrs x2, sctlr_el2
    each_register msr, EL2_REGISTERS
    isb
    tlbi alle2
    dsb nsh
    msr sctlr_el2, x10
    isb
    b resume
end firmware_resume_el2

/* Not in .bss, which start clears: six registers, the level and the stack; then the kernel's stack. */
    .data
    .balign 16
firmware_state:
    .skip 72
