/* What libbaremeter needs to know of x86-64, beside baremeter/x86_64.h. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* No counter gains more than 2^this in one tick. */
#define BMRT_GAIN_BITS 7

/* Linux's events for the fixed counters, in their order. */
#define BMRT_FIXED_EVENTS                                                                          \
    PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_REF_CPU_CYCLES

/* In perf's config1: a process may read any counter by itself, without asking. */
#define BMRT_PERF_DIRECT 0

/* Every core has it, and gives it no fixed counter. */
#define BMRT_PLAIN_EVENT PERF_COUNT_HW_BRANCH_INSTRUCTIONS

/* Makes a generic event that of one PMU among several. */
static inline void bmrt_perf_aim(struct perf_event_attr *attr, uint32_t pmu)
{
    attr->config |= (uint64_t)pmu << 32;
}

/* Returns a negated errno on failure. It touches neither errno nor a vector register. */
static inline long bmrt_syscall(long number, long first, long second, long third)
{
    long result;
    __asm__ volatile("syscall"
                     : "=a"(result)
                     : "a"(number), "D"(first), "S"(second), "d"(third)
                     : "rcx", "r11", "memory");
    return result;
}

/* perf's raw config. AMD keeps an event's bits 11:8 in 35:32. */
static inline bool bmrt_select(unsigned event, unsigned umask, uint64_t *select)
{
    __builtin_cpu_init();
    *select = (uint64_t)(event >> 8) << 32 | (uint64_t)umask << 8 | (event & 0xff);
    return event <= (__builtin_cpu_is("intel") ? 0xffu : 0xfffu) && umask <= 0xff;
}
