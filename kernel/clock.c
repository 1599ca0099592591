#include "kernel/clock.h"

#include "kernel/cpu.h"

uint64_t clock_hz;

uint64_t clock_scale(uint64_t value, uint64_t times, uint64_t per)
{
    uint64_t whole;
    if (__builtin_mul_overflow(value / per, times, &whole) || whole > NEVER - times)
        return NEVER;
    return whole + value % per * times / per;
}

uint64_t clock_to_ns(uint64_t ticks)
{
    return clock_scale(ticks, NS_PER_S, clock_hz);
}

uint64_t clock_from_ns(uint64_t ns)
{
    return clock_scale(ns, clock_hz, NS_PER_S);
}

uint64_t clock_ticks_for(uint64_t ns)
{
    if (ns == NEVER)
        return NEVER;
    const uint64_t ticks = clock_from_ns(ns);
    return clock_add(ticks, clock_to_ns(ticks) < ns);
}

uint64_t clock_after(uint64_t ns)
{
    const uint64_t ticks = clock_from_ns(ns);
    return ticks > NEVER / 2 ? NEVER : clock_ticks() + ticks;
}

void clock_arm(void)
{
    const uint64_t *const due = this_cpu()->due;
    arch_timer_set(
        min(min(due[DUE_COUNTERS], due[DUE_THREADS]), min(due[DUE_JOB], due[DUE_RESET])));
}

void clock_set(enum due purpose, uint64_t tick)
{
    if (this_cpu()->due[purpose] == tick)
        return;
    this_cpu()->due[purpose] = tick;
    clock_arm();
}

void clock_sleep(uint64_t tick)
{
    interrupts_off();
    clock_set(DUE_THREADS, tick);
    while (clock_ticks() < tick)
        wait_for_interrupt();
    interrupts_on();
}
