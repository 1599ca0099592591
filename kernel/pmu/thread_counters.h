/*
 * Counters follow threads. While one runs, each counting slot holds its total, whether the monitor
 * started the slot or the thread did. Interrupts are off in all of these.
 */
#pragma once

#include "kernel/cpu.h"

/* Start and stop the counters, and the CPU time, of cpu->current. */
void counters_enter(struct cpu *cpu);
void counters_leave(struct cpu *cpu);

/* Copies the counters that the thread started itself back to it. */
void counters_keep_own(struct cpu *cpu);

/* From a system call. What the overflow path uses may change only between these two. */
void counters_hold(void);
void counters_carry_on(void);

/* Whether what was set up for `own` counts the same event on `other`. */
bool counter_fits(const struct abi_counter *config, const struct cpu *own, const struct cpu *other);
