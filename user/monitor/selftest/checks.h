/* The self-test's checks. Each prints its own lines of TAP. */
#pragma once

#include <stdint.h>

/* Of one CPU that has a PMU. */
void check_counters(uint32_t cpu);
void check_interrupts(uint32_t cpu);
void check_features(uint32_t cpu); /* top-down, branch records and precise samples */

/* These need no PMU. */
void check_timer(uint32_t cpu);
void check_tick_rate(void);
void check_energy(uint32_t cpu);
