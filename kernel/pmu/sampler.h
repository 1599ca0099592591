/* Turns an interrupt into a record. Nothing here may fault: an IRET would unblock NMIs. */
#pragma once

#include "kernel/endpoint.h"
#include "kernel/pmu/counters.h"

void sampler_record(struct ring *ring, const struct registers *interrupted);

/* Records the counter's overflow, or counts it as lost if its ring is full. */
void sampler_take(const struct counter *counter, const struct registers *interrupted);

/* Counts overflows that left no sample. */
void sampler_lose(const struct counter *counter, uint64_t overflows);
