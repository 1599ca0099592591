/*
 * The overflow path for the common case, from EL0. It leaves the GIC alone: the PMU's interrupt is
 * a level, and ends with its flag. Anything unusual goes to irq_entry before anything has changed
 * that it would not do again.
 */
#include "kernel/pmu/lane_layout.h"
#include "macros.inc"

#define SAVED_BYTES 64
#define SAVED_LINK  56
#define CALL_BYTES  176 /* a struct unwind_start, then the other registers that C may change */

state   .req x3
lane    .req x4
pending .req x5 /* the flags of the lanes that are yet to be served */
value   .req x6

.macro scratch operation
    \operation x2, x3, [sp, #16]
    \operation x4, x5, [sp, #32]
    \operation x6, x30, [sp, #48]
.endm

.macro clobbered operation
    \operation x3, x4, [sp, #48]
    \operation x5, x7, [sp, #64]
    \operation x8, x9, [sp, #80]
    \operation x10, x11, [sp, #96]
    \operation x12, x13, [sp, #112]
    \operation x14, x15, [sp, #128]
    \operation x16, x17, [sp, #144]
    \operation x18, x19, [sp, #160]
.endm

.macro leave
    ldr x0, [state, #SHORTCUT_GATED]
    cbz x0, 8f
    msr pmcntenset_el0, x0
8:  scratch ldp
    ldp x0, x1, [sp], #SAVED_BYTES
.endm

function irq_shortcut
    stp x0, x1, [sp, #-SAVED_BYTES]!
    scratch stp
    mov state, sp
    and state, state, #-CPU_BYTES
    ldp pending, x0, [state]
    mrs x1, pmovsclr_el0
    ands pending, pending, x1
    b.eq no_overflow
    cbz x0, 1f
    msr pmcntenclr_el0, x0
    isb
1:  add lane, state, #SHORTCUT_LANES - LANE_BYTES

next_lane:
    add lane, lane, #LANE_BYTES
    ldr x0, [lane, #LANE_BIT]
    tst pending, x0
    b.eq next_lane
    ldr x0, [lane, #LANE_READER]
    bl counter_hardware_read
    ldp x1, x2, [lane, #LANE_CURSOR]
    cmp x1, x2
    ldp x30, x2, [lane, #LANE_TAG]
    ccmp x0, x2, #2, lo /* the skid, with LANE_LATEST */
    b.hs unusual
    mrs x2, elr_el1
    stnp x2, x30, [x1] /* a hint to keep it out of the task's caches */
    add x1, x1, #RECORD_REST
    str x1, [lane, #LANE_CURSOR]

    ldp w1, w2, [state, #SHORTCUT_SEED] /* and its multiplier */
    mul w1, w1, w2
    str w1, [state, #SHORTCUT_SEED]
    ldp x2, x30, [lane, #LANE_LEAST]
    mul x1, x1, x30
    add x1, x2, x1, lsr #32
    ldr x2, [lane, #LANE_PERIODS]
    add x2, x2, x1
    str x2, [lane, #LANE_PERIODS]
    sub x1, x0, x1 /* the skid counts towards the next period */
    ldp x2, x0, [lane, #LANE_HIGH]
    and x1, x1, x2
    msr pmovsclr_el0, x0
    bic pending, pending, x0
    ldp x0, value, [lane, #LANE_READER]
    bl counter_hardware_write
    tbnz value, #63, 2f
    mov x0, value
    sub x1, x1, #1
    bl counter_hardware_write
2:  ldr x0, [lane, #LANE_CACHE]
    cbnz x0, add_callers
served:
    cbnz pending, next_lane
    leave
    eret

add_callers:
    ldr x2, [sp, #SAVED_LINK]
    sub sp, sp, #CALL_BYTES
    clobbered stp
    mrs x0, elr_el1
    mrs x1, sp_el0
    stp x0, x1, [sp]
    stp x29, xzr, [sp, #16]
    str x2, [sp, #32]
    mov x0, sp
    ldr x1, [lane, #LANE_CURSOR]
    mov x2, #MOST_CALLERS
    ldr x3, [lane, #LANE_CACHE]
    bl unwind
    clobbered ldp
    add sp, sp, #CALL_BYTES
    ldr x1, [lane, #LANE_CURSOR]
    sturh w0, [x1, #RECORD_CALLERS - RECORD_REST]
    add w2, w0, #RECORD_REST / 8
    sturh w2, [x1, #RECORD_WORDS - RECORD_REST]
    add x1, x1, x0, lsl #3
    str x1, [lane, #LANE_CURSOR]
    ldr x0, [lane, #LANE_TAKEN]
    add x0, x0, #1
    str x0, [lane, #LANE_TAKEN]
    b served

unusual:
    leave
    b irq_entry
no_overflow:
    scratch ldp
    ldp x0, x1, [sp], #SAVED_BYTES
    b irq_entry
end irq_shortcut
