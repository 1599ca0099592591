/* A task's clocks, and the forms in which calls pass times. */
#pragma once

#include "user/monitor/linux/calls.h"

#define NS_PER_S    UINT64_C(1000000000)
#define NS_PER_TICK (NS_PER_S / 100) /* USER_HZ */

/* How many nanoseconds the second word of a time counts. */
enum time_unit {
    TIMESPEC = 1,
    TIMEVAL = 1000,
};

/* Gives the calling thread's CPU clock the number that any thread knows it by. */
int32_t clock_named(const struct call *call, uint64_t clock);

/* False if there is no such clock, or its thread has ended. */
bool clock_read(int32_t clock, uint64_t *ns);
bool clock_is_cpu_time(int32_t clock);

/* Saturates at ABI_NEVER. */
uint64_t time_add(uint64_t a, uint64_t b);

/* In the task's memory. These return 0, -EFAULT or -EINVAL. */
int time_read(uint64_t address, enum time_unit unit, uint64_t *ns);
int time_write(uint64_t address, enum time_unit unit, uint64_t ns);
