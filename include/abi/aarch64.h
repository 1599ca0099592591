/* A thread's registers, as ABI_CONTEXT_GET gives them. */
#pragma once

#include <stdint.h>

#define SVE_BYTES 64 /* the longest vector that a task gets, which is Linux's default */

struct registers {
    uint64_t x[31];
    uint64_t sp, pc, pstate;
};

struct context {
    _Alignas(16) uint8_t vector_state[32 * SVE_BYTES + 17 * SVE_BYTES / 8];
    struct registers registers;
    uint64_t fpcr, fpsr, tls;
};
