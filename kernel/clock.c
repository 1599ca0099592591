#include "kernel/clock.h"

#include "kernel/cpu.h"
#include "kernel/task.h"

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

uint64_t clock_after(uint64_t ns)
{
    const uint64_t ticks = clock_from_ns(ns);
    return ticks > NEVER / 2 ? NEVER : clock_ticks() + ticks;
}

void clock_arm(void)
{
    const struct cpu *const cpu = this_cpu();
    const uint64_t deadline = cpu->index == 0 && !job_has_ended() ? job.deadline : NEVER;
    arch_timer_set(min(min(cpu->wake_tick, deadline), cpu->due[DUE_COUNTERS]));
}

void clock_set(enum due purpose, uint64_t tick)
{
    this_cpu()->due[purpose] = tick;
    clock_arm();
}

void clock_interrupt(const struct registers *interrupted)
{
    struct cpu *const cpu = this_cpu();
    if (clock_ticks() >= cpu->wake_tick)
        cpu->wake_tick = NEVER;
    counters_tick(cpu, interrupted);
    if (cpu->index == 0)
        job_check_deadline(interrupted);
    clock_arm();
}
