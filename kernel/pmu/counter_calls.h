/* The system calls on counters. */
#pragma once

#include "kernel/pmu/counters.h"

/* What the overflow path uses may change only between these first two. */
void counters_hold(void);
void counters_carry_on(void);
void counters_prepare(void);                               /* for the job just loaded */
bool counters_feed(const struct ring *ring, uint32_t cpu); /* one of them samples into it */
int64_t counter_start(uint64_t config_address);
int64_t counter_stop(uint64_t slot);
int64_t counter_read(uint64_t slot, uint64_t which, uint64_t count_address);
int64_t counter_write(uint64_t slot, uint64_t value);

/* Whether what was set up for `own` counts the same event on `other`. */
bool counter_fits(const struct abi_counter *config, const struct cpu *own, const struct cpu *other);
void counters_move(struct cpu *to, struct cpu *from);
