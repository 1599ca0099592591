/*
 * From the loader to C, by Linux's Documentation/arch/arm64/booting.rst: the MMU is off, X0 holds
 * the device tree's address, and the image lies anywhere in RAM.
 */
#include "abi/efi_payload.h"
#include "macros.inc"

#define IMAGE_FLAGS 0xa /* little-endian, 4 KiB pages, any address */

/* Stale lines must neither be written over the boot tables, nor be read in their place. */
.macro invalidate_bss
    mrs x2, ctr_el0
    ubfx x2, x2, #16, #4
    mov x3, #4
    lsl x2, x3, x2
    address x0, bss_start
    address x1, image_end
    dsb sy
1:  dc ivac, x0
    add x0, x0, x2
    cmp x0, x1
    b.lo 1b
    dsb sy
.endm

    .section .header, "ax"
    .globl image_header
image_header:
    b start
    .long 0
    .quad 0 /* from a 2 MiB boundary */
    .quad image_end - image_header
    .quad IMAGE_FLAGS
    .quad 0, 0, 0
    .ascii "ARM\x64"
    .long 0

    .org EFI_ENTRY_OFFSET
    b uefi_load

    .text
function start
    mov x19, x0
    mrs x20, CurrentEL
    bl descend_to_el1

    invalidate_bss
    address x0, bss_start
1:  stp xzr, xzr, [x0], #16
    cmp x0, x1
    b.lo 1b
    address x21, image_header
    address x0, boot_cpu + CPU_BYTES
    mov sp, x0
    mov x0, x21
    bl map_image
    invalidate_bss

    ldr x30, =2f
    b enable_mmu
2:  address x0, boot_cpu + CPU_BYTES
    mov sp, x0
    mov x0, x19
    mov x1, x21
    lsr x2, x20, #2
    mov x29, #0
    bl arm_start
end start

/* Another CPU starts here. It reads nothing that was written since boot until its caches are on. */
function secondary_start
    bl descend_to_el1
    ldr x30, =1f
    b enable_mmu
    /* Take the stack, so that a CPU which wakes after it was given up on finds none. */
1:  address x1, secondary_stack
2:  ldaxr x0, [x1]
    stlxr w2, xzr, [x1]
    cbnz w2, 2b
    cbz x0, 3f
    mov sp, x0
    /* The two roots share the image's tables, so no translation in use changes. */
    address x0, kernel_space
    ldr x0, [x0]
    msr ttbr1_el1, x0
    isb
    bl arch_space_load
    mov x29, #0
    bl kernel_secondary
3:  wfi
    b 3b
end secondary_start

/* Returns to X30, a virtual address. */
function enable_mmu
    ldr x0, =MAIR_VALUE
    msr mair_el1, x0
    mrs x1, id_aa64mmfr0_el1
    and x1, x1, #0xf
    mov x2, #5 /* 48 physical bits are all that our descriptors hold */
    cmp x1, x2
    csel x1, x1, x2, lo
    ldr x0, =TCR_VALUE
    bfi x0, x1, #32, #3
    msr tcr_el1, x0
    address x0, identity_root
    msr ttbr0_el1, x0
    address x0, boot_root
    msr ttbr1_el1, x0
    ldr x0, =vectors
    msr vbar_el1, x0
    isb
    tlbi vmalle1
    dsb nsh
    isb
    ldr x0, =SCTLR_ON
    msr sctlr_el1, x0
    isb
    ic iallu
    dsb nsh
    isb
    ret
end enable_mmu

    .bss
    .balign CPU_BYTES
boot_cpu:
    .skip CPU_BYTES
