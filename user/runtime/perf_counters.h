/* What libbaremeter knows of Linux's PMUs. The monitor asks too, so that the two agree. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>

#include "abi.h"

#define BMRT_MOST_PMUS 8

#define BMRT_REFERENCE_SLOT (ABI_SLOT_FIXED + 2) /* Intel's; no other CPU has that slot */

#define BMRT_PERF_LOST                                                                             \
    "Linux did not count it all the time: no counter was free, or a thread ran on another type "   \
    "of core"

/* How many of Linux's counters run at once on this thread's CPU. 0 fails with the reason. */
unsigned bmrt_perf_counters(void);

/* Whether that CPU also has a counter of reference cycles. */
bool bmrt_perf_has_reference(void);

/* A counter as an event of the PMU that `cpu` has. With `generic`, its `select` is a
 * PERF_COUNT_HW_*. It is pinned, so that no figure is a scaled estimate. */
struct perf_event_attr bmrt_perf_attr(const struct abi_counter *setting, bool generic, int cpu);

/* Fails with the sentence for an errno of perf_event_open. */
bool bmrt_perf_explain(int error);

/* pmus.c: Linux's number for the PMU of that CPU, where cores differ; else 0. */
uint32_t bmrt_perf_pmu(int cpu);

/* pmus.c: where `cpu` stands in a list such as "0-3,8"; -1 if it does not. */
int bmrt_place_in(const char *list, int cpu);
