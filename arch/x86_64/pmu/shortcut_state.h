/* What the short overflow path keeps for each CPU. */
#pragma once

#include <stdint.h>

/* A stretch of the task's stack that is contiguous in the direct map, where no read can fault. */
struct stack_window {
    uint64_t low, span; /* the stack pointers whose top words lie within it; none if `span` is 0 */
    uint64_t last;      /* the highest frame that does */
    uint64_t shift;     /* turns the task's address into the kernel's */
};

/* All that shortcut_nmi.S needs, which finds it from its stack pointer. */
struct shortcut {
    uint64_t cursor, limit; /* the next record, and the first that the long path must write */
    uint64_t name;
    uint64_t least, spread, latest; /* `latest`: the most skid that the next period can absorb */
    uint64_t seed;
    uint64_t periods; /* their sum */
    uint64_t reader, counter_msr, counter_high;
    uint64_t clear_msr, clear_bits;
    volatile uint32_t *lvt;                  /* NULL in x2APIC mode */
    uint64_t gate_msr, gate_shut, gate_open; /* stops and starts every counter */
    struct stack_window window;
    uint64_t first;
};
