/*
 * Into and out of tasks. Even a privileged task runs on SP_EL0, so every trap arrives on the
 * kernel's stack, just below the frame of enter_task.
 */
#include "macros.inc"

#define PRESERVED_BYTES 112 /* X19 to X30, then the task's struct registers pointer */

.macro pairs operation, base
    \operation x2, x3, [\base, #16]
    \operation x4, x5, [\base, #32]
    \operation x6, x7, [\base, #48]
    \operation x8, x9, [\base, #64]
    \operation x10, x11, [\base, #80]
    \operation x12, x13, [\base, #96]
    \operation x14, x15, [\base, #112]
    \operation x16, x17, [\base, #128]
    \operation x18, x19, [\base, #144]
    \operation x20, x21, [\base, #160]
    \operation x22, x23, [\base, #176]
    \operation x24, x25, [\base, #192]
    \operation x26, x27, [\base, #208]
    \operation x28, x29, [\base, #224]
.endm

.macro preserved operation
    \operation x29, x30, [sp]
    \operation x19, x20, [sp, #16]
    \operation x21, x22, [sp, #32]
    \operation x23, x24, [sp, #48]
    \operation x25, x26, [sp, #64]
    \operation x27, x28, [sp, #80]
.endm

/* The four kinds of trap, from each of four origins. trap() tells the origin by itself. */
    .balign 2048
function vectors
    .irp from_el0, 0, 0, 1, 0
    .irp kind, TRAP_SYNCHRONOUS, TRAP_IRQ, TRAP_FIQ, TRAP_ERROR
    .balign 128
    .if \from_el0 && \kind == TRAP_IRQ
    b irq_shortcut
    .globl irq_entry
irq_entry:
    .endif
    stp x0, x1, [sp, #-REGISTERS_BYTES]!
    mov x1, #\kind
    b trap_entry
    .endr
    .endr
end vectors

function trap_entry
    pairs stp, sp
    mrs x2, sp_el0
    stp x30, x2, [sp, #REGISTERS_X30]
    mrs x2, elr_el1
    mrs x3, spsr_el1
    stp x2, x3, [sp, #REGISTERS_PC]
    mov x0, sp
    bl trap
    cbnz w0, leave_task
    /* Interrupts stay masked, so nothing overwrites the frame once it is below SP. */
    mov x0, sp
    add sp, sp, #REGISTERS_BYTES
restore:
    ldp x2, x3, [x0, #REGISTERS_PC]
    msr elr_el1, x2
    msr spsr_el1, x3
    ldp x30, x2, [x0, #REGISTERS_X30]
    msr sp_el0, x2
    pairs ldp, x0
    ldp x0, x1, [x0]
    eret
end trap_entry

/* bool enter_task(struct registers *registers) */
function enter_task
    sub sp, sp, #PRESERVED_BYTES
    preserved stp
    str x0, [sp, #96]
    dsb ish /* the walker must see the pages that a system call has just mapped */
    b restore
end enter_task

/* Keeps the trap's frame, and returns from enter_task. */
function leave_task
    and w19, w0, #1
    ldr x0, [sp, #REGISTERS_BYTES + 96]
    mov x1, sp
    mov x2, #REGISTERS_BYTES
    bl memcpy
    add sp, sp, #REGISTERS_BYTES
    mov w0, w19
pop_preserved:
    preserved ldp
    add sp, sp, #PRESERVED_BYTES
    ret
end leave_task

.macro save_stack
    sub sp, sp, #PRESERVED_BYTES
    preserved stp
    mov x9, sp
    str x9, [x0]
.endm

function arch_switch
    save_stack
    mov sp, x1
    b pop_preserved
end arch_switch

function arch_begin
    save_stack
    and sp, x1, #-16
    mov x29, #0
    blr x2
    udf #0
end arch_begin
