/* The system calls on counters. */
#pragma once

#include "kernel/pmu/counters.h"

void counters_prepare(void);                               /* for the job just loaded */
bool counters_feed(const struct ring *ring, uint32_t cpu); /* one of them samples into it */
int64_t counter_start(uint64_t config_address);
int64_t counter_stop(uint64_t slot);
int64_t counter_read(uint64_t slot, uint64_t which, uint64_t count_address);
int64_t counter_write(uint64_t slot, uint64_t value);
