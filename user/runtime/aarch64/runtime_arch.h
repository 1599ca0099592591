/* What libbaremeter needs to know of AArch64, beside baremeter/aarch64.h. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* No counter gains more than 2^this in one tick, which may be 50 ns long. */
#define BMRT_GAIN_BITS 11

/* Linux's events for the fixed counters, in their order. */
#define BMRT_FIXED_EVENTS PERF_COUNT_HW_CPU_CYCLES

/* In perf's config1: asks for a counter that the process may read by itself. */
#define BMRT_PERF_DIRECT 2

/* Every core has it, as not every one has branches. */
#define BMRT_PLAIN_EVENT PERF_COUNT_HW_INSTRUCTIONS

/* Makes a generic event that of one PMU among several. Before 6.6, Linux takes only its number. */
static inline void bmrt_perf_aim(struct perf_event_attr *attr, uint32_t pmu)
{
    static const uint8_t numbers[] = {
        [PERF_COUNT_HW_CPU_CYCLES] = 0x11,       [PERF_COUNT_HW_INSTRUCTIONS] = 0x08,
        [PERF_COUNT_HW_CACHE_REFERENCES] = 0x04, [PERF_COUNT_HW_CACHE_MISSES] = 0x03,
        [PERF_COUNT_HW_BRANCH_MISSES] = 0x10,
    };
    if (attr->config < sizeof numbers && numbers[attr->config]) {
        attr->type = pmu;
        attr->config = numbers[attr->config];
    } else {
        attr->config |= (uint64_t)pmu << 32;
    }
}

/* Returns a negated errno on failure. It touches neither errno nor a vector register. */
static inline long bmrt_syscall(long number, long first, long second, long third)
{
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = first;
    register long x1 __asm__("x1") = second;
    register long x2 __asm__("x2") = third;
    __asm__ volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
    return x0;
}

/* perf's raw config. There are no unit masks. */
static inline bool bmrt_select(unsigned event, unsigned umask, uint64_t *select)
{
    *select = event;
    return event <= 0xffff && umask == 0;
}
