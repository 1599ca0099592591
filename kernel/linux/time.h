/* Linux's calls for time. A task's clocks stand still while it is parked. */
#pragma once

#include "kernel/base.h"

int64_t linux_clock_gettime(uint32_t clock, uint64_t address);
int64_t linux_gettimeofday(uint64_t address, uint64_t zone_address);
int64_t linux_nanosleep(uint64_t address);
int64_t linux_clock_nanosleep(uint32_t clock, uint32_t flags, uint64_t address);
int64_t tell_usage(uint64_t address); /* ABI_USAGE */

uint64_t time_of_day_ns(void);

/* Sets the deadline of the calling thread's wait from the timespec at that address. */
int64_t time_set_deadline(uint32_t clock, bool absolute, uint64_t address);
