/* Time, and each CPU's one timer. There is no tick: the timer is set only for what is due. */
#pragma once

#include "kernel/arch.h"

extern uint64_t clock_hz; /* of clock_ticks() */

/* value * times / per, which saturates at NEVER. `times` and `per` are rates in hertz. */
uint64_t clock_scale(uint64_t value, uint64_t times, uint64_t per);

uint64_t clock_to_ns(uint64_t ticks);
uint64_t clock_from_ns(uint64_t ns);

/* The tick that lies `ns` ahead, or NEVER if that is beyond the clock. */
uint64_t clock_after(uint64_t ns);

enum due {
    DUE_COUNTERS,
    DUE_KINDS,
};

/* Sets when this CPU's timer is next wanted for that purpose, or NEVER. */
void clock_set(enum due purpose, uint64_t tick);

/* Sets the timer for the first of: a sleep's end, the job's timeout, what the counters need. */
void clock_arm(void);

void clock_interrupt(const struct registers *interrupted);
