#pragma once

#include <linux/perf_event.h>

#include "abi.h"

/* One of perf's software events, from what our kernel counts. No page ever comes from a disk. */
static inline uint64_t usage_count(const struct abi_usage *usage, uint64_t id)
{
    switch (id) {
    case PERF_COUNT_SW_CPU_CLOCK:
    case PERF_COUNT_SW_TASK_CLOCK:
        return usage->cpu_ns;
    case PERF_COUNT_SW_CONTEXT_SWITCHES:
        return usage->waits + usage->preemptions;
    case PERF_COUNT_SW_CPU_MIGRATIONS:
        return usage->migrations;
    case PERF_COUNT_SW_PAGE_FAULTS:
    case PERF_COUNT_SW_PAGE_FAULTS_MIN:
        return usage->page_faults;
    default:
        return 0;
    }
}
