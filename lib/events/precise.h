/* Precise samples and branch records: which events give them, and what the CPU's words mean. */
#pragma once

#include "lib/events/events.h"
#include "lib/log/details.h"

#define MOST_PRECISE 3

/* Makes a placed event one that gives precise samples at that level, or fails with the reason. */
bool event_make_precise(const struct abi_cpu *cpu, struct event *event, unsigned level,
                        struct error *err);

/* The event whose precise samples tell most about loads. */
const char *event_for_data(const struct abi_cpu *cpu);

/* Whether the event's precise samples have data addresses. */
bool event_has_addresses(const struct abi_cpu *cpu, const struct event *event);

/* Leaves out branches that are void, or that leave a ring which the counter does not record. */
void detail_decode(const struct abi_cpu *cpu, const struct abi_counter *counter,
                   const struct abi_detail *raw, struct sample_detail *detail);
