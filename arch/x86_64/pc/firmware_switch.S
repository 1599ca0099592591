/*
 * Turns between UEFI firmware and the kernel. The firmware may use five levels of page tables,
 * and only a CPU with paging off can change their number, so each turn passes through 32-bit mode.
 * All of this runs at the image's physical address, with interrupts off.
 */
#include "macros.inc"

#define BRIDGE_CS32       0x18
#define CR0_PG_BIT        31
#define CR4_PAE           0x20
#define CR4_LA57          0x1000
#define CR4_PCIDE_CET     0x820000 /* these tie down CR0's bits */
#define MULTIBOOT2_LOADED 0x36d76289

    .globl uefi_start, uefi_enter, uefi_yield, firmware_turn
/* GRUB's 64-bit entry, with the Multiboot 2 information in EBX. */
uefi_start:
    cld
    and $-16, %rsp
    mov %ebx, info(%rip)
    mov %ebx, %edi
    call uefi_from_grub

uefi_enter:
    lea no_info(%rip), %rax
    lea info(%rip), %rcx
    add %rdx, %rax
    mov %eax, (%rcx, %rdx)
    lea uefi_main(%rip), %rax
    add %rdx, %rax
    jmp *%rax

uefi_yield:
    cli
    push_preserved
    .irp name, cs, ss, cr0, cr3
    mov %\name, %rax
    push %rax
    .endr
    sub $32, %rsp
    sgdt (%rsp)
    sidt 16(%rsp)
    mov %rsp, firmware_sp(%rip)
    mov %cr4, %rax
    mov %rax, firmware_cr4(%rip)
    /* 32-bit mode cannot load a root that lies above 4 GiB, so the way back begins with a copy. */
    mov %cr3, %rsi
    and $-4096, %rsi
    lea firmware_root(%rip), %rdi
    mov $512, %ecx
    rep movsq

    mov info(%rip), %ebx
    lea start32(%rip), %rdx
    cmpq $0, kernel_sp(%rip)
    je paging_off
    lea boot_root(%rip), %rsi
    mov $CR4_PAE, %edi
    lea 1f(%rip), %rbp
    jmp change_paging
1:  mov kernel_sp(%rip), %rsp
    pop_preserved
    ret

/* void firmware_turn(uint64_t to_physical): on the boot page tables. */
firmware_turn:
    push_preserved
    mov %rsp, kernel_sp(%rip)
    add $1f, %rdi
    jmp *%rdi
1:  lea firmware_root(%rip), %rsi
    mov firmware_cr4(%rip), %edi
    and $CR4_PAE | CR4_LA57, %edi
    lea 2f(%rip), %rbp
    jmp change_paging
2:  mov firmware_sp(%rip), %rsp
    lgdt (%rsp)
    lidt 16(%rsp)
    add $32, %rsp
    .irp name, cr3, cr0
    pop %rax
    mov %rax, %\name
    .endr
    mov firmware_cr4(%rip), %rax
    mov %rax, %cr4
    pop %rax
    .irp name, ss, ds, es, fs, gs
    mov %eax, %\name
    .endr
    lea 3f(%rip), %rax
    push %rax
    lretq
3:  pop_preserved
    ret

/* Goes on at EBP, in 64-bit mode, with ESI in CR3 and EDI in CR4. */
change_paging:
    lea paging_on(%rip), %rdx
/* Goes on at EDX, in 32-bit mode, with EAX as a Multiboot 2 loader leaves it. */
paging_off:
    lea bridge_stack(%rip), %rsp
    lea bridge_gdt(%rip), %rax
    push %rax
    pushw $(bridge_gdt_end - bridge_gdt - 1)
    lgdt (%rsp)
    mov $KERNEL_SS, %eax
    .irp name, ss, ds, es
    mov %eax, %\name
    .endr
    mov %cr4, %rax
    and $~CR4_PCIDE_CET, %rax
    mov %rax, %cr4
    lea 1f(%rip), %rax
    push $BRIDGE_CS32
    push %rax
    lretq
    .code32
1:  mov %cr0, %eax
    btr $CR0_PG_BIT, %eax
    mov %eax, %cr0
    mov $MULTIBOOT2_LOADED, %eax
    jmp *%edx
paging_on:
    mov %edi, %cr4
    mov %esi, %cr3
    mov %cr0, %eax
    bts $CR0_PG_BIT, %eax
    mov %eax, %cr0
    push $KERNEL_CS
    push %ebp
    lret

/* Not in .bss, which start32 clears. */
    .data
    .balign 4096
firmware_root: .skip 4096
               .skip 64
bridge_stack:
bridge_gdt:    .quad 0, 0x00af9b000000ffff, 0x00cf93000000ffff, 0x00cf9b000000ffff
bridge_gdt_end:
firmware_sp:   .quad 0
firmware_cr4:  .quad 0
kernel_sp:     .quad 0
no_info:       .long 8, 0 /* Multiboot 2 information with no tags */
info:          .long 0
