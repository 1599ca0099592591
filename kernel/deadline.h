/* With deadline=, the machine resets itself after a hang or a panic, so that its OS comes back. */
#pragma once

#include "kernel/base.h"

/* The machine resets unless this is called again within so many seconds. 0 calls that off. */
void deadline_set(uint64_t seconds);

/* For each CPU's timer: when to call deadline_tick, or NEVER. */
uint64_t deadline_next_tick(void);
void deadline_tick(void);

/* The architecture's. Sets the hardware to reset the machine, and returns how soon it may: in
 * `seconds`, or in fewer if it cannot wait so long. 0 stops it, and is the answer if there is none.
 */
uint64_t arch_watchdog_set(uint64_t seconds);
