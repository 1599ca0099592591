/* The self-test's code of known length, for x86-64. */
#pragma once

#include <asm/unistd.h>
#include <stdint.h>

#define SELFTEST_SLED_NOPS  16384
#define SELFTEST_NOP_BYTES  1
#define SELFTEST_LOOP_BYTES 3 /* up to its branch */
#define SELFTEST_EXIT_BYTES 2 /* SYSCALL */

/* The kernel enters with the stack aligned as before a call, not after one. */
#define SELFTEST_ENTRY __attribute__((force_align_arg_pointer))

static inline void selftest_loop(uint64_t turns)
{
    __asm__ volatile(".p2align 4\n1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
}

static inline void selftest_loads(uint64_t turns)
{
    __asm__ volatile("1: mov 1b(%%rip), %%eax; nop; nop; dec %0; jnz 1b"
                     : "+r"(turns)
                     :
                     : "cc", "rax");
}

static inline void selftest_sled_and_exit(void)
{
    __asm__ volatile(".rept %c0\nnop\n.endr\nsyscall"
                     :
                     : "i"(SELFTEST_SLED_NOPS), "a"(__NR_exit_group), "D"(0));
}
