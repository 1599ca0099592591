/* What the monitor does for our kernel, but in a way of its own on each architecture. */
#pragma once

#include "abi.h"

/* Once the CPUs are known: adds to the machine's facts, and sets it up for measuring. */
void platform_prepare(void);

/* The `select` of a counter of cycles whose interrupt no task can mask; or 0 if there is none. */
uint64_t platform_watchdog_event(const struct abi_cpu *cpu);

/* Returns if that is the kernel's work here, or could not be done. */
void platform_power_off(void);
