/* Addresses and offsets that C, assembly and the linker script share. */
#pragma once

#include "pmu/shortcut_layout.h"

#define IMAGE_BASE       0xffffffff80000000
#define IMAGE_MOST_BYTES 0x2000000
#define USER_END         0x800000000000
#define CPU_BYTES        0x20000

#ifndef DIRECT_MAP /* the fuzzers run in a process */
#define DIRECT_MAP 0xffff800000000000
#endif

/* Selectors, in the order that SYSCALL and SYSRET demand. */
#define KERNEL_CS 0x08
#define KERNEL_SS 0x10
#define USER_SS   0x1b
#define USER_CS   0x23
#define TASK_TSS  0x28

#define VECTOR_NMI      2
#define VECTOR_TIMER    0xf0
#define VECTOR_KICK     0xf1
#define VECTOR_SPURIOUS 0xff
#define PRIORITY_CLASS  0xe /* holds back every vector below ours, such as the firmware's */
#define TRAP_STUB_BYTES 16

/* In struct registers. */
#define REGISTERS_R11    (4 * 8)
#define REGISTERS_RCX    (12 * 8)
#define REGISTERS_VECTOR (15 * 8)
#define REGISTERS_RIP    (17 * 8)
#define REGISTERS_CS     (18 * 8)
#define REGISTERS_RFLAGS (19 * 8)
#define REGISTERS_RSP    (20 * 8)

/* In struct arch_cpu. */
#define CPU_KERNEL_SP 0
#define CPU_TASK_SP   8
#define CPU_REGISTERS 16
