/* Addresses and offsets that C, assembly and the linker script share. */
#pragma once

#define IMAGE_BASE       0xffffffff80000000
#define IMAGE_MOST_BYTES 0x2000000
#define DIRECT_MAP       0xffff800000000000
#define USER_END         0x800000000000
#define CPU_BYTES        0x20000

/* SCTLR_EL1: the bits that Armv8.0 reserves as ones. */
#define SCTLR_OFF 0x30d00800
/* With the MMU, both caches and stack alignment checks; EL0 may wait, and maintain caches. */
#define SCTLR_ON (SCTLR_OFF | 0x0405d01d)

/* Attribute 0 is write-back memory, 1 is Device-nGnRE, and 2 is memory that is not cached. */
#define MAIR_VALUE 0x4404ff

/*
 * TCR_EL1, less the physical size: 4 KiB pages, cached and shared walks, 48 bits above and 47
 * below, where the top byte is ignored as on Linux. With 47 bits TTBR0 sees only the first half of
 * a root table, so the kernel's root also serves as the empty space.
 */
#define TCR_VALUE 0x20b5103511

#define PSTATE_EL1_MASKED 0x3c5 /* on the kernel's stack, with every interrupt masked */

/* In struct registers. */
#define REGISTERS_X30   (30 * 8)
#define REGISTERS_PC    (32 * 8)
#define REGISTERS_BYTES (34 * 8)

/* In struct cpu. */
#define SHORTCUT_GATED 8
#define SHORTCUT_SEED  16
#define SHORTCUT_LANES 24

/* What entry.S tells trap(), in the order of the vector table. */
#define TRAP_SYNCHRONOUS 0
#define TRAP_IRQ         1
#define TRAP_FIQ         2
#define TRAP_ERROR       3

/* What trap() answers. */
#define TRAP_RESUME   0
#define TRAP_TAKE_OUT 2 /* the low bit is arch_enter's result */
#define TRAP_CALL     3
