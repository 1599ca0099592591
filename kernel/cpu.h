/* Each CPU's state. It shares an aligned block with the CPU's stacks, so SP finds it. */
#pragma once

#include "kernel/clock.h"
#include "kernel/thread.h"

#define STACK_BYTES (24 * KIB)

struct cpu {
    struct arch_cpu arch; /* first, for the entry code */
    struct counters counters;
    struct abi_cpu info;
    struct thread *current; /* NULL while idle or parked */
    struct thread *ready;   /* the run queue */
    uint32_t ready_count;
    uint32_t residents;           /* threads, ready or waiting, whose CPU this is */
    uint32_t counted;             /* the ID of the thread whose values the counters hold */
    uint64_t turn_end;            /* in the job's ticks; NEVER unless the CPU is shared */
    struct abi_activity activity; /* of the job on this CPU */
    uint32_t index;
    bool used;   /* by this job */
    bool joined; /* it has yet to tidy up after this job */
    bool look;   /* its queue has changed, or a time has come */
    bool stale_translations;
    void (*errand)(void *argument);
    void *errand_argument;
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

/* From a system call: runs the function in an interrupt on that CPU, and waits for it. */
void cpu_call(struct cpu *cpu, void (*function)(void *argument), void *argument);
