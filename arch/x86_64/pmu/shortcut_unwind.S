/* As unwind() of kernel/pmu/unwind.c, in a third of the instructions while frames are ordinary. */
#include "kernel/pmu/lane_layout.h"
#include "macros.inc"

#define PAGE_BYTES    4096
#define PAGE_FRAMES   (PAGE_BYTES / 8) /* the most that a page holds */
#define PRESENT       1
#define RULE(offset) offset(%rcx, %rdx, 8)

/*
 * Takes the cache in RCX, the record in RDI, the task's RIP in RAX and RSP in RSI, and its RBP and
 * RBX in place. Gives the number of callers in RAX, and changes what a C function may.
 *
 * RAX is a key, RSI the address of the last return address, and R10 that of the saved RBP, or 0.
 * R9 is the last word of the page at hand, and R8 turns its addresses into the kernel's.
 */
function unwind_quickly
    push %rax
    push %rsi
    push %rdi
    inc %rax
    add $RECORD_REST, %rdi
    sub $8, %rsi
    js slowly
    xor %r9d, %r9d
    xor %r10d, %r10d
    jmp look_up

turn_page:
    mov %rsi, %r9
    shr $21, %r9
    cmp CACHE_REGION(%rcx), %r9
    jne slowly
    mov %rsi, %r9
    or $PAGE_BYTES - 8, %r9
    lea -8 * (MOST_CALLERS - PAGE_FRAMES)(%rdi), %r8
    cmp (%rsp), %r8
    jae slowly
    mov %esi, %r8d
    shr $12 - 3, %r8d
    and $PAGE_BYTES - 8, %r8d
    add CACHE_ENTRIES(%rcx), %r8
    mov (%r8), %r8
    test $PRESENT, %r8b
    jz slowly
    test $7, %sil
    jnz slowly
    and frame_bits(%rip), %r8
    add last_word(%rip), %r8
    sub %r9, %r8
    and CACHE_DETOUR(%rcx), %r8
    jmp read

plain:
    add RULE(CACHED_STEP), %rsi
found:
    movswq RULE(CACHED_FP), %rdx
    add %rsi, %rdx /* it carries if RBP was saved, since that offset is then negative */
    cmovc %rdx, %r10
    cmp %r9, %rsi
    ja turn_page
read:
    mov (%rsi, %r8), %rax
    movnti %rax, (%rdi)
    add $8, %rdi
look_up:
    lea (, %rax, 4), %edx
    and $4 * (CACHED_RULES - 1), %edx
    cmp %rax, RULE(0)
    je plain

    not %rax
    cmp %rax, RULE(0)
    jne missed
    cmpb $KIND_FP, RULE(CACHED_KIND)
    jne unusual
    mov %rbp, %rax
    test %r10, %r10
    jz 1f
    mov %r9, %rax
    sub %r10, %rax
    cmp $PAGE_BYTES - 8, %rax
    ja slowly
    mov (%r10, %r8), %rax
1:  add $8, %rsi /* a frame lies above the last, and so no page has over PAGE_FRAMES */
    cmp %rsi, %rax
    jl slowly
    mov RULE(CACHED_RET), %esi
    add %rax, %rsi
    jmp found

missed:
    not %rax
    .irp name, rax, rcx, rsi, rdi, r8, r9, r10
    push %\name
    .endr
    lea RULE(0), %rdi
    mov %rax, %rsi
    cld
    call unwind_fill
    .irp name, r10, r9, r8, rdi, rsi, rcx, rax
    pop %\name
    .endr
    jmp look_up

unusual:
    cmpb $KIND_OUTERMOST, RULE(CACHED_KIND)
    jne slowly
    pop %rsi
    lea -RECORD_REST(%rdi), %rax
    sub %rsi, %rax
    shr $3, %eax
    add $2 * 8, %rsp
    ret

slowly:
    pop %rsi
    pop %rax
    pop %rdx
    push $0
    push %rbx
    push %rbp
    push %rax
    push %rdx
    mov %rsp, %rdi /* a struct unwind_start */
    add $RECORD_REST, %rsi
    mov $MOST_CALLERS, %edx
    cld
    call unwind
    add $5 * 8, %rsp
    ret
end unwind_quickly

    .section .rodata
    .balign 8
frame_bits:
    .quad 0x000ffffffffff000
last_word:
    .quad DIRECT_MAP + PAGE_BYTES - 8
