/* Each CPU's state. It shares an aligned block with the CPU's stacks, so SP finds it. */
#pragma once

#include "kernel/clock.h"
#include "kernel/pmu/counter_calls.h"
#include "kernel/thread.h"

#define STACK_BYTES (24 * KIB)

struct cpu {
    struct arch_cpu arch; /* first, for the entry code */
    struct counters counters;
    struct abi_cpu info;
    struct thread thread;         /* the job's, if it has one here */
    struct thread *current;       /* NULL while idle */
    struct abi_activity activity; /* of the job on this CPU */
    uint32_t index;
    bool used; /* by this job */
    bool stale_translations;
    bool pinged;
    uint64_t wake_tick; /* of a sleep, or NEVER */
    uint64_t due[DUE_KINDS];
    uint64_t worker_stack[STACK_BYTES / 8];
    /* The rest of the block is the boot stack, which on CPU 0 goes on to serve the monitor. */
};

_Static_assert(sizeof(struct cpu) + STACK_BYTES <= CPU_BYTES, "no room for the boot stack");

extern struct cpu *cpus[ABI_MAX_CPUS];
extern uint32_t cpu_count;

#define FOR_EACH_CPU(name)                                                                         \
    for (struct cpu *const *name##_at = cpus, *(name) = NULL;                                      \
         name##_at < cpus + cpu_count && ((name) = *name##_at, true); name##_at++)

static ALWAYS_INLINE struct cpu *this_cpu(void)
{
    return (struct cpu *)align_down(stack_pointer(), CPU_BYTES);
}

/* The block for the next CPU to start, or NULL. That CPU joins `cpus` once it runs. */
struct cpu *cpu_new(void);
