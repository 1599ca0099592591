/*
 * From the loader to C. The image may lie at any page below 4 GiB, so this code finds out where,
 * and maps three views: the first 4 GiB as they are, the same at DIRECT_MAP, and the image at
 * IMAGE_BASE.
 */
#include "abi/efi_payload.h"
#include "macros.inc"

#define LOAD_ADDRESS   0x100000 /* where a loader that cannot choose puts it */
#define OFFSET(symbol) (symbol - image_start_here)
#define IMAGE_TABLES   (IMAGE_MOST_BYTES >> 21)
#define TABLE          0x3  /* present, writable */
#define LARGE_PAGE     0x83

#define MULTIBOOT1_MAGIC 0x1badb002
#define MULTIBOOT1_FLAGS 0x10003 /* aligned modules, a memory map, and the addresses below */
#define MULTIBOOT2_MAGIC 0xe85250d6
#define MULTIBOOT2_BYTES (multiboot2_end - multiboot2_header)
#define OPTIONAL         1

.macro tag type, flags, words:vararg
    .balign 8
0:  .word \type, \flags
    .long 1f - 0b
    .long \words
1:
.endm

    .section .header, "ax"
image_start_here:
multiboot1_header:
    .long MULTIBOOT1_MAGIC, MULTIBOOT1_FLAGS, -(MULTIBOOT1_MAGIC + MULTIBOOT1_FLAGS)
    .long LOAD_ADDRESS + OFFSET(multiboot1_header), LOAD_ADDRESS
    .long LOAD_ADDRESS + OFFSET(file_end), LOAD_ADDRESS + OFFSET(image_end)
    .long LOAD_ADDRESS + OFFSET(start32)

    .balign 8
multiboot2_header:
    .long MULTIBOOT2_MAGIC, 0, MULTIBOOT2_BYTES, 0x100000000 - (MULTIBOOT2_MAGIC + MULTIBOOT2_BYTES)
    tag 2, 0, LOAD_ADDRESS + OFFSET(multiboot2_header), LOAD_ADDRESS, \
        LOAD_ADDRESS + OFFSET(file_end), LOAD_ADDRESS + OFFSET(image_end)
    tag 3, 0, LOAD_ADDRESS + OFFSET(start32)
    tag 5, OPTIONAL, 0, 0, 0 /* any framebuffer */
    tag 6, 0                 /* aligned modules */
    tag 7, OPTIONAL          /* UEFI's boot services stay alive, and the entry is then this: */
    tag 9, OPTIONAL, LOAD_ADDRESS + OFFSET(uefi_start)
    tag 10, 0, LOAD_ADDRESS, 0xffffffff, 4096, 2 /* any page, high if it can: firmware may own ours */
    tag 0, 0
multiboot2_end:

    .org EFI_ENTRY_OFFSET
    .code64
    mov %rcx, %rdi
    mov %rdx, %rsi
    jmp uefi_load

/* Fills `count` entries from `table` on: EBP (if `relative`) + first, then `step` more each. */
.macro fill table, first, step, count, relative=1
    lea OFFSET(\table)(%ebp), %edi
    mov $\first, %eax
    .if \relative
    add %ebp, %eax
    .endif
    mov $\count, %ecx
1:  stosl
    add $4, %edi
    add $\step, %eax
    loop 1b
.endm

    .code32
    .globl start32
start32:
    cli
    cld
    /* There is no stack yet, so borrow the first word of the loader's information. */
    mov (%ebx), %edx
    lea 4(%ebx), %esp
    call 1f
1:  pop %ebp
    mov %edx, (%ebx)
    sub $OFFSET(1b), %ebp
    mov %eax, %esi

    lea OFFSET(bss_start)(%ebp), %edi
    lea OFFSET(image_end)(%ebp), %ecx
    sub %edi, %ecx
    shr $2, %ecx
    xor %eax, %eax
    rep stosl
    lea OFFSET(boot_cpu + CPU_BYTES)(%ebp), %esp

    fill low_directories, LARGE_PAGE, 0x200000, 2048, 0
    fill low_pointers, (OFFSET(low_directories) + TABLE), 0x1000, 4
    fill boot_root, (OFFSET(low_pointers) + TABLE), 0, 1
    fill (boot_root + 256 * 8), (OFFSET(low_pointers) + TABLE), 0, 1
    fill image_tables, TABLE, 0x1000, (IMAGE_TABLES * 512)
    fill image_directory, (OFFSET(image_tables) + TABLE), 0x1000, IMAGE_TABLES
    fill (image_pointers + 510 * 8), (OFFSET(image_directory) + TABLE), 0, 1
    fill (boot_root + 511 * 8), (OFFSET(image_pointers) + TABLE), 0, 1

    lea OFFSET(boot_gdt)(%ebp), %eax
    push %eax
    pushw $(boot_gdt_end - boot_gdt - 1)
    lgdt (%esp)
    lea OFFSET(boot_root)(%ebp), %eax
    mov %eax, %cr3
    mov $0x20, %eax /* PAE */
    mov %eax, %cr4
    mov $0xc0000080, %ecx /* EFER */
    rdmsr
    or $0x100, %eax /* long mode */
    wrmsr
    mov $0x80000011, %eax /* paging and protection, with caches on */
    mov %eax, %cr0
    lea OFFSET(start64)(%ebp), %eax
    push $KERNEL_CS
    push %eax
    lret

    .code64
start64:
    mov $boot_cpu + CPU_BYTES, %rsp
    mov %esi, %edi
    mov %ebx, %esi
    mov %ebp, %edx
    xor %ebp, %ebp
    mov $x86_start, %rax
    call *%rax

    .balign 8
boot_gdt:
    .quad 0, 0x00af9b000000ffff, 0x00cf93000000ffff
boot_gdt_end:

/*
 * Another CPU starts in a copy of this, in real mode, at the start of a page below 1 MiB. smp.c
 * fills in the data at its end.
 */
    .section .rodata
    .globl trampoline, trampoline_64, trampoline_data, trampoline_end
    .code16
trampoline:
    cli
    mov %cs, %ax
    mov %ax, %ds
    lgdtl gdt_pointer - trampoline
    mov low_root - trampoline, %eax
    mov %eax, %cr3
    mov $0x20, %eax
    mov %eax, %cr4
    /* EFER refuses the no-execute bit while the firmware hides it, so do as identify.c did. */
    mov misc_msr - trampoline, %ecx
    jecxz 1f
    rdmsr
    btr $34 - 32, %edx
    jnc 1f
    wrmsr
1:  mov $0xc0000080, %ecx
    mov efer - trampoline, %eax
    xor %edx, %edx
    wrmsr
    mov $0x80000011, %eax
    mov %eax, %cr0
    ljmpl *far_pointer - trampoline

    .code64
trampoline_64:
    /* Take the stack, so that a CPU which wakes after it was given up on finds none. */
    xor %esp, %esp
    xchg %rsp, stack(%rip)
    mov root(%rip), %rdx
    mov $secondary_start, %rax
    test %rsp, %rsp
    jz 1f
    jmp *%rax
1:  hlt
    jmp 1b

    .balign 8
trampoline_data:
    .quad 0, 0x00af9b000000ffff, 0x00cf93000000ffff
stack:       .quad 0
root:        .quad 0
low_root:    .long 0
misc_msr:    .long 0
efer:        .long 0
far_pointer: .long 0
             .word KERNEL_CS
gdt_pointer: .word 23
             .long 0
trampoline_end:

    .text
secondary_start:
    mov %rdx, %cr3
    xor %ebp, %ebp
    call kernel_secondary

    .bss
    .balign CPU_BYTES
boot_cpu:        .skip CPU_BYTES
    .globl boot_root
boot_root:       .skip 4096
low_pointers:    .skip 4096
low_directories: .skip 4 * 4096
image_pointers:  .skip 4096
image_directory: .skip 4096
image_tables:    .skip IMAGE_TABLES * 4096
