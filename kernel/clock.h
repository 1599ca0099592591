/* Time, and each CPU's one timer. There is no tick: the timer is set only for what is due. */
#pragma once

#include "kernel/arch.h"

extern uint64_t clock_hz; /* of clock_ticks() */

/* value * times / per, which saturates at NEVER. `times` and `per` are rates in hertz. */
uint64_t clock_scale(uint64_t value, uint64_t times, uint64_t per);

uint64_t clock_to_ns(uint64_t ticks);
uint64_t clock_from_ns(uint64_t ns);

/* The first count of ticks that is not less than `ns`. NEVER stays NEVER. */
uint64_t clock_ticks_for(uint64_t ns);

/* The tick that lies `ns` ahead, or NEVER if that is beyond the clock. */
uint64_t clock_after(uint64_t ns);

/* The sum of two counts of ticks, which saturates at NEVER. */
static inline uint64_t clock_add(uint64_t a, uint64_t b)
{
    return b > NEVER - a ? NEVER : a + b;
}

enum due {
    DUE_COUNTERS,
    DUE_THREADS, /* the end of a sleep or a turn */
    DUE_JOB,     /* CPU 0 alone: the timeout, or a time at which the monitor wants its turn */
    DUE_RESET,   /* see deadline.h */
    DUE_KINDS,
};

/* Sets when this CPU's timer is next wanted for that purpose, or NEVER. Interrupts are off. */
void clock_set(enum due purpose, uint64_t tick);

/* Sets the timer anew, after its interrupt. */
void clock_arm(void);

/* For the monitor: halts until then. */
void clock_sleep(uint64_t tick);
