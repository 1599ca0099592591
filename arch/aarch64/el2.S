/*
 * The kernel runs at EL1. Entered at EL2, it first gives EL1 the whole CPU: every register here
 * resets to an unknown value, and most of them can trap. Arm ARM, "AArch64 System Register
 * Descriptions".
 */
#include "macros.inc"

#define HCR_VALUE          0x30080000000 /* EL1 is AArch64; pointer authentication does not trap */
#define HCR_E2H_BIT        34
#define SCTLR_EL2_OFF      0x30c50830
#define CPTR_NO_SVE        0x33ff /* nothing traps but SVE and SME, whose bits are otherwise ones */
#define CPTR_TZ            0x100
#define CPTR_E2H           0x330000 /* the same, with SVE, in the layout that E2H gives it */
#define CNTHCTL_EL1_TIMERS 3
#define CNTHCTL_E2H_SHIFT  10
#define HCRX_MSCEN         0x800 /* the memcpy instructions */
#define ICC_SRE_ON         0x9
#define CLASS_HVC          0x16

#define sctlr_el12  S3_5_C1_C0_0
#define zcr_el2     S3_4_C1_C2_0
#define hcrx_el2    S3_4_C1_C2_2
#define hfgrtr_el2  S3_4_C1_C1_4
#define hfgwtr_el2  S3_4_C1_C1_5
#define hfgitr_el2  S3_4_C1_C1_6
#define hdfgrtr_el2 S3_4_C3_C1_4
#define hdfgwtr_el2 S3_4_C3_C1_5
#define lorc_el1    S3_0_C10_C4_3

/* Leaves the field in X0. */
.macro skip_without register, shift, label
    mrs x0, \register
    ubfx x0, x0, #\shift, #4
    cbz x0, \label
.endm

/* Changes X0 to X2, and needs no stack. */
function descend_to_el1
    msr daifset, #0xf
    msr spsel, #1
    ldr x2, =SCTLR_OFF
    mrs x0, CurrentEL
    cmp x0, #2 << 2
    b.eq 1f
    msr sctlr_el1, x2
    isb
    ret

1:  ldr x0, =SCTLR_EL2_OFF
    msr sctlr_el2, x0
    ldr x0, =HCR_VALUE
    msr hcr_el2, x0
    isb
    /* Some cores cannot turn E2H off, and may not read it as set until it has been written. */
    mrs x1, S3_0_C0_C7_4 /* ID_AA64MMFR4_EL1.E2H0 is negative */
    tbz x1, #27, 2f
    orr x0, x0, #1 << HCR_E2H_BIT
    msr hcr_el2, x0
    isb
2:  mrs x0, hcr_el2
    tbz x0, #HCR_E2H_BIT, 3f
    msr sctlr_el12, x2
    mov x1, #CPTR_E2H
    mov x2, #CNTHCTL_EL1_TIMERS << CNTHCTL_E2H_SHIFT
    b 4f
3:  msr sctlr_el1, x2
    mov x1, #CPTR_NO_SVE
    mov x2, #CNTHCTL_EL1_TIMERS
    skip_without id_aa64pfr0_el1, 32, 4f
    bic x1, x1, #CPTR_TZ
4:  msr cptr_el2, x1
    msr cnthctl_el2, x2
    msr cntvoff_el2, xzr
    msr cnthp_ctl_el2, xzr
    isb
    skip_without id_aa64pfr0_el1, 32, 5f
    mov x0, #0xf /* the longest vectors: EL1 chooses */
    msr zcr_el2, x0

    /* MDCR_EL2.HPMN gives EL1 every counter. PMU version 15 is no PMUv3. */
5:  mov x1, #0
    skip_without id_aa64dfr0_el1, 8, 6f
    cmp x0, #0xf
    b.eq 6f
    mrs x1, pmcr_el0
    ubfx x1, x1, #11, #5
6:  msr mdcr_el2, x1

    skip_without id_aa64pfr0_el1, 24, 7f
    mrs x0, icc_sre_el2
    mov x1, #ICC_SRE_ON
    orr x0, x0, x1
    msr icc_sre_el2, x0
    isb
    mrs x0, icc_sre_el2
    tbz x0, #0, 7f /* the firmware keeps the GIC in its version 2 mode */
    msr ich_hcr_el2, xzr

7:  skip_without id_aa64mmfr0_el1, 56, 8f
    .irp register, hfgrtr_el2, hfgwtr_el2, hfgitr_el2, hdfgrtr_el2, hdfgwtr_el2
    msr \register, xzr
    .endr
8:  skip_without id_aa64mmfr1_el1, 40, 9f
    mov x0, #HCRX_MSCEN
    msr hcrx_el2, x0
9:  skip_without id_aa64mmfr1_el1, 16, 10f
    msr lorc_el1, xzr

10: mrs x0, midr_el1
    msr vpidr_el2, x0
    mrs x0, mpidr_el1
    msr vmpidr_el2, x0
    msr hstr_el2, xzr
    msr vttbr_el2, xzr
    address x0, el2_vectors
    msr vbar_el2, x0
    mov x0, #PSTATE_EL1_MASKED
    msr spsr_el2, x0
    msr elr_el2, x30
    eret
end descend_to_el1

/*
 * What still traps to EL2 (HVC, or a feature newer than this file) becomes an undefined instruction
 * at EL1. That costs X15 to X17, but it ends the task or the register access anyway.
 */
    .balign 2048
function el2_vectors
    .rept 16
    .balign 128
    b reflect
    .endr
reflect:
    mrs x16, elr_el2
    ldr x15, =firmware_asked
    cmp x16, x15
    b.eq firmware_resume_el2
    mrs x15, esr_el2
    ubfx x15, x15, #26, #6
    cmp x15, #CLASS_HVC /* which has already retired */
    sub x15, x16, #4
    csel x16, x15, x16, eq
    mrs x17, spsr_el2
    mov x15, #PSTATE_EL1_MASKED
    msr spsr_el2, x15
    ldr x15, =reflected
    msr elr_el2, x15
    eret
end el2_vectors

function reflected
    msr elr_el1, x16
    msr spsr_el1, x17
    msr esr_el1, xzr
    b vectors
end reflected
