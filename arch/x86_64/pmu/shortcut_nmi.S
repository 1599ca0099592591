/*
 * The overflow path for the common case. The gated forms stop the counters first, for when one of
 * them counts the kernel. Anything unusual goes to nmi_entry before anything has changed that it
 * would not do again.
 *
 * Records are written with non-temporal stores, so that they take no line of the task's caches.
 */
#include "kernel/pmu/lane_layout.h"
#include "macros.inc"

#define FRAME_RIP   saved(%rsp)
#define FRAME_CS    saved + 8(%rsp)
#define FRAME_RSP   saved + 24(%rsp)
#define STATE(name) saved + NMI_FRAME_BYTES + SHORTCUT_##name(%rsp)
#define LANE(name)  LANE_##name + lane * LANE_BYTES + STATE(LANES)
#define GATE(offset) offset + gate * GATE_BYTES + STATE(GATES)

#define LVT_NMI         0x400
#define MSR_X2APIC_PERF 0x834

.macro save values:vararg
    .irp value, \values
    pushq \value
    .set saved, saved + 8
    .endr
.endm

.macro restore registers:vararg
    .irp register, \registers
    pop \register
    .endr
.endm

.macro gates gated, several, value
    .set gate, 0
    .rept \gated * (1 + (MOST_LANES - 1) * \several)
    mov GATE(GATE_MSR), %ecx
    mov GATE(\value), %eax
    mov 4 + GATE(\value), %edx
    wrmsr
    .set gate, gate + 1
    .if \several
    cmpb $gate, STATE(GATE_COUNT)
    je 6f
    .endif
    .endr
6:
.endm

/* Adds the callers to the lane's record, and moves the cursor past it. */
.macro add_callers
    save %rsi, %rdi, %r8, %r9, %r10, %r11
    mov LANE(CACHE), %rcx
    mov LANE(CURSOR), %rdi
    mov FRAME_RSP, %rsi
    mov FRAME_RIP, %rax
    call unwind_quickly
    mov LANE(CURSOR), %rcx
    mov %rax, %rdx
    shl $8 * (RECORD_CALLERS - RECORD_WORDS), %rdx
    lea RECORD_REST / 8(%rdx, %rax), %rdx
    movnti %rdx, RECORD_WORDS(%rcx)
    lea RECORD_REST(%rcx, %rax, 8), %rcx
    mov %rcx, LANE(CURSOR)
    restore %r11, %r10, %r9, %r8, %rdi, %rsi
    .set saved, saved - 6 * 8
.endm

/* Before its overflow a counter is negative. If it is the only one, the NMI is a stray. */
.macro serve stacks, several
    mov LANE(READER), %ecx
    rdpmc
    .if \several
    test %eax, %eax
    js 2f
    .endif
    cmp LANE(LATEST), %eax
    jae 9f
    mov LANE(CURSOR), %rcx
    cmp LANE(LIMIT), %rcx
    jae 9f
    mov FRAME_RIP, %rdx
    movnti %rdx, (%rcx)
    .if !\stacks
    mov LANE(TAG), %rdx
    movnti %rdx, RECORD_WORDS(%rcx)
    .endif

    imul $LANE_MULTIPLIER, STATE(SEED), %edx
    mov %edx, STATE(SEED)
    imul LANE(SPREAD), %rdx
    shr $32, %rdx
    add LANE(LEAST), %edx
    add %rdx, LANE(PERIODS)
    sub %edx, %eax /* the skid counts towards the next period */
    mov LANE(HIGH), %edx
    mov LANE(WRITER), %ecx
    wrmsr

    mov STATE(CLEAR_MSR), %ecx
    jrcxz 1f
    mov LANE(BIT), %eax
    mov 4 + LANE(BIT), %edx
    wrmsr
1:  .if \stacks
    incq LANE(TAKEN)
    add_callers
    .else
    addq $RECORD_REST, LANE(CURSOR)
    .endif
2:  .set lane, lane + 1
.endm

.macro finish gated, several
    gates \gated, \several, GATE_OPEN
    restore %rdx, %rcx, %rax
    iretq
.endm

.macro shortcut gated, stacks, several
function nmi_shortcut_\gated\stacks\several
    .set saved, 0
    .set lane, 0
    save %rax, %rcx, %rdx
    gates \gated, \several, GATE_SHUT
    .if \stacks
    testb $3, FRAME_CS
    jz 9f
    .endif
    .rept 1 + (MOST_LANES - 1) * \several
    serve \stacks, \several
    .if \several
    cmpb $lane, STATE(LANE_COUNT)
    je 7f
    .endif
    .endr

    /* AMD's APIC does not mask itself, but some versions of KVM do it for them. */
7:  mov STATE(LVT), %rcx
    .if \several
    test %rcx, %rcx
    jz 8f
    .else
    jrcxz 8f /* one instruction, but it reaches only so far */
    .endif
    movl $LVT_NMI, (%rcx)
    finish \gated, \several

8:  mov $MSR_X2APIC_PERF, %ecx
    mov $LVT_NMI, %eax
    xor %edx, %edx
    wrmsr
    finish \gated, \several

9:  restore %rdx, %rcx, %rax
    jmp nmi_entry
end nmi_shortcut_\gated\stacks\several
    .pushsection .rodata
    .quad nmi_shortcut_\gated\stacks\several
    .popsection
.endm

    .pushsection .rodata
    .balign 8
    .globl nmi_shortcuts
nmi_shortcuts:
    .popsection
    .irp gated, 0, 1
    .irp stacks, 0, 1
    shortcut \gated, \stacks, 0
    shortcut \gated, \stacks, 1
    .endr
    .endr
