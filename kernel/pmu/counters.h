/*
 * A CPU's counters. They run only while a thread of the job runs there.
 *
 * A counting counter starts at 0, raises no interrupt, and is added up often enough to miss no
 * wrap. A sampling counter starts at minus its period, so a clear top bit means an overflow.
 */
#pragma once

#include "kernel/arch.h"

struct cpu;
struct ring;

struct counter {
    struct abi_counter config;
    uint64_t mask;  /* of the hardware's width */
    uint64_t last;  /* the hardware's value when `total` was right */
    uint64_t total; /* the timer's is in ticks */
    uint64_t overflows;
    uint64_t least, spread; /* each period is drawn from least to least + spread */
    uint64_t owed;          /* events of the present period that the hardware was not told of */
    struct ring *ring;      /* NULL for one that only guards the timeout */
};

struct counters {
    const struct pmu_ops *ops; /* NULL without a working PMU */
    bool running;
    bool in_handler; /* some counter would count the overflow handler */
    uint64_t seed;
    uint64_t timer_due; /* the timer slot's `total` at its next sample */
    uint64_t sum_tick;  /* when to add up, before a counter can wrap twice */
    struct abi_activity resumed;

    /* Sets of slots. The timer's is only ever in `active` and `shared`. */
    uint64_t active, sampling;
    uint64_t shared; /* set up for the whole job, and not by this thread */
    uint64_t loaded; /* the hardware holds their configuration */
    uint64_t stale;  /* loaded, but stopped or replaced since */
    struct counter slot[ABI_SLOTS];
};

/* A PMU driver. Every call is on the CPU concerned, except `check`. */
struct pmu_ops {
    uint64_t cycles; /* the `select` for core cycles, in slot 0 or above */
    uint64_t longest_period;

    /* May be NULL. Where this counter needs a longer period than the kernel's own minimum. */
    uint64_t (*shortest_period)(const struct cpu *cpu, const struct abi_counter *config);

    /* Refuses, or sets reader, width_bits and counts. `active` holds the other slots in use. */
    int64_t (*check)(const struct cpu *cpu, struct abi_counter *config, uint64_t active);

    /* These three are called with the counters stopped. */
    void (*program)(struct cpu *cpu, const struct abi_counter *config);
    void (*release)(struct cpu *cpu, uint64_t slot);
    bool (*write)(struct cpu *cpu, uint64_t slot, uint64_t value); /* false: it does not fit */

    /* `slots` are all the loaded ones. */
    void (*start)(struct cpu *cpu, uint64_t slots);
    void (*stop)(struct cpu *cpu, uint64_t slots);

    /* Clears the overflows of `slots`, which may be none, and lets the next interrupt come. */
    void (*acknowledge)(struct cpu *cpu, uint64_t slots);

    /* May be NULL. Reads a counter that does not sample, where RDPMC alone will not do. */
    uint64_t (*read)(struct cpu *cpu, const struct abi_counter *config);

    /* May be NULL. Takes the samples of a counter with ABI_COUNT_DETAILS. A precise one is asked at
     * every interrupt and pause, and reloads itself; another only when it has overflowed. */
    void (*sample)(struct cpu *cpu, struct counter *counter, const struct registers *interrupted);
};

/* counters.c. Interrupts are off in all of these. */
void counters_resume(struct cpu *cpu);
void counters_pause(struct cpu *cpu);
void counters_release(struct cpu *cpu); /* its thread has gone */
void counters_load(struct cpu *cpu); /* as counters_resume does first: programs what has changed */
void counters_install(struct cpu *cpu, const struct abi_counter *config, struct ring *ring);
void counters_remove(struct cpu *cpu, uint64_t slots);
void counters_tick(struct cpu *cpu, const struct registers *interrupted);
void counters_overflow(struct cpu *cpu, const struct registers *interrupted);

static ALWAYS_INLINE uint64_t counter_next_period(struct counters *set,
                                                  const struct counter *counter)
{
    return counter->least + (random_next(&set->seed) * counter->spread >> 32);
}

/* pmu.c: finds this CPU's PMU, and keeps it only if it is seen to count and to interrupt. */
void pmu_init(void);
