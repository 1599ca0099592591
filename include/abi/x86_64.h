/* A thread's registers, as ABI_CONTEXT_GET gives them. */
#pragma once

#include <stdint.h>

#define VECTOR_STATE_BYTES 12288 /* enough for AMX */

/* In the order that entry.S pushes them. */
struct registers {
    uint64_t r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp, rbx, rcx, rdx, rax;
    uint64_t vector, error; /* with a vector of -1, RCX and R11 stand for RIP and RFLAGS */
    uint64_t rip, cs, rflags, rsp, ss;
};

struct context {
    _Alignas(64) uint8_t vector_state[VECTOR_STATE_BYTES];
    struct registers registers;
    uint64_t fs_base, gs_base;
};
