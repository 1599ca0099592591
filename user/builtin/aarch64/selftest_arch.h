/* The self-test's code of known length, for AArch64. */
#pragma once

#include <asm/unistd.h>
#include <stdint.h>

#define SELFTEST_SLED_NOPS  16384
#define SELFTEST_NOP_BYTES  4
#define SELFTEST_LOOP_BYTES 4 /* up to its branch */
#define SELFTEST_EXIT_BYTES 4 /* SVC */

#define SELFTEST_ENTRY /* the stack is always aligned */

static inline void selftest_loop(uint64_t turns)
{
    __asm__ volatile(".p2align 4\n1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
}

static inline void selftest_loads(uint64_t turns)
{
    __asm__ volatile("1: ldr w1, 1b; nop; nop; subs %0, %0, #1; b.ne 1b"
                     : "+r"(turns)
                     :
                     : "cc", "x1");
}

/* Out of line: the compiler takes it for a few instructions, and would branch over it short. */
__attribute__((noinline, unused)) static void selftest_sled_and_exit(void)
{
    register long number __asm__("x8") = __NR_exit_group;
    register long status __asm__("x0") = 0;
    __asm__ volatile(".rept %c0\nnop\n.endr\nsvc #0"
                     :
                     : "i"(SELFTEST_SLED_NOPS), "r"(number), "r"(status));
}
