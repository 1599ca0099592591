/*
 * The overflow path for the common case: one sampling counter. The gated forms stop the counters
 * first, for when one of them counts the kernel. Anything unusual goes to nmi_entry before
 * anything has changed that it would not do again.
 */
#include "macros.inc"

#define FRAME_RIP   saved(%rsp)
#define FRAME_CS    saved + 8(%rsp)
#define FRAME_RSP   saved + 24(%rsp)
#define STATE(name) saved + NMI_FRAME_BYTES + SHORTCUT_##name(%rsp)

#define MULTIPLIER      0x93d765dd /* modulo 2^32, from an odd seed; the high bits are used */
#define LVT_NMI         0x400
#define MSR_X2APIC_PERF 0x834

.macro write_msr msr, value
    mov saved + NMI_FRAME_BYTES + \msr(%rsp), %ecx
    mov saved + NMI_FRAME_BYTES + \value(%rsp), %eax
    mov saved + NMI_FRAME_BYTES + \value + 4(%rsp), %edx
    wrmsr
.endm

.macro restore stacks
    .if \stacks
    pop %rdi
    pop %rsi
    .endif
    pop %rdx
    pop %rcx
    pop %rax
.endm

.macro finish gated, stacks
    .if \gated
    write_msr SHORTCUT_GATE_MSR, SHORTCUT_GATE_OPEN
    .endif
    restore \stacks
    iretq
.endm

/* Fills in the stack of the record at RCX, as kernel/pmu/sampler.c would. */
.macro walk_stack unusual
    testb $3, FRAME_CS
    jz \unusual
    mov FRAME_RSP, %rax
    mov %rax, %rsi
    sub STATE(WINDOW_LOW), %rsi
    cmp STATE(WINDOW_SPAN), %rsi
    jae \unusual
    mov STATE(WINDOW_SHIFT), %rdx
    lea (%rax, %rdx), %rsi
    lea RECORD_TOP(%rcx), %rdi
    mov $RECORD_TOP_WORDS, %ecx
    mov %ecx, RECORD_TOP_COUNT - RECORD_TOP(%rdi)
    cld
    rep movsq /* leaves RDI at the callers, and RCX 0 */

    /* RSI is a frame, and RAX the lowest address that it may have, so a chain cannot loop. */
    mov %rbp, %rsi
    cmp %rax, %rsi
    jb 5f
4:  test $7, %sil
    jnz 5f
    cmp STATE(WINDOW_LAST), %rsi
    ja \unusual
    mov 8(%rsi, %rdx), %rax
    mov %rax, (%rdi, %rcx, 8)
    inc %cl
    js \unusual /* the 128th caller has only overwritten what follows them in the record */
    lea 16(%rsi), %rax
    mov (%rsi, %rdx), %rsi
    cmp %rax, %rsi
    jae 4b
5:  mov %ecx, RECORD_DEPTH - RECORD_TOP - 8 * RECORD_TOP_WORDS(%rdi)
.endm

.macro shortcut name, gated, stacks
function \name
    .set saved, 24 + 16 * \stacks
    push %rax
    push %rcx
    push %rdx
    .if \stacks
    push %rsi
    push %rdi
    .endif
    .if \gated
    write_msr SHORTCUT_GATE_MSR, SHORTCUT_GATE_SHUT
    .endif

    /* The record counts only once the cursor has moved. */
    mov STATE(CURSOR), %rcx
    cmp STATE(LIMIT), %rcx
    je 3f
    mov FRAME_RIP, %rdx
    mov %rdx, (%rcx)
    mov STATE(NAME), %rdx
    mov %rdx, 8(%rcx)
    .if \stacks
    walk_stack 3f
    .endif

    /* Before its overflow the counter is negative, so this also turns away a stray NMI. */
    mov STATE(READER), %ecx
    rdpmc
    cmp STATE(LATEST), %eax
    jae 3f
    .if \stacks
    addq $RECORD_BYTES, STATE(CURSOR)
    .else
    addq $16, STATE(CURSOR)
    .endif

    imul $MULTIPLIER, STATE(SEED), %edx
    mov %edx, STATE(SEED)
    imul STATE(SPREAD), %rdx
    shr $32, %rdx
    add STATE(LEAST), %edx
    add %rdx, STATE(PERIODS)
    sub %edx, %eax /* the skid counts towards the next period */
    mov STATE(COUNTER_HIGH), %edx
    mov STATE(COUNTER_MSR), %ecx
    wrmsr

    mov STATE(CLEAR_MSR), %ecx
    jrcxz 1f
    mov STATE(CLEAR_BITS), %eax
    mov 4 + STATE(CLEAR_BITS), %edx
    wrmsr
    /* AMD's APIC does not mask itself, but some versions of KVM do it for them. */
1:  mov STATE(LVT), %rcx
    jrcxz 2f
    movl $LVT_NMI, (%rcx)
    finish \gated, \stacks

2:  mov $MSR_X2APIC_PERF, %ecx
    mov $LVT_NMI, %eax
    xor %edx, %edx
    wrmsr
    finish \gated, \stacks

3:  restore \stacks
    jmp nmi_entry
end \name
.endm

    shortcut nmi_shortcut, 0, 0
    shortcut nmi_shortcut_stacks, 0, 1
    shortcut nmi_shortcut_gated, 1, 0
    shortcut nmi_shortcut_gated_stacks, 1, 1
