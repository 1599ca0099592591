/* Turns an interrupt into a record. Nothing here may fault: an IRET would unblock NMIs. */
#pragma once

#include "kernel/pmu/counters.h"
#include "kernel/pmu/endpoint.h"

/* Records a sample at `ip`, with the stack of `interrupted`; or counts it as lost if the counter's
 * ring is full. Only a stream keeps the detail, which is whole words. */
void sampler_put(const struct counter *counter, const struct registers *interrupted, uint64_t ip,
                 const void *detail, uint32_t detail_bytes);

/* Counts overflows that left no sample. */
static inline void sampler_lose(const struct counter *counter, uint64_t overflows)
{
    counter->ring->shared->lost += overflows;
}
