/*
 * Three guards, each later than the one before: CPU 0's timer, which can still save a last line;
 * any other CPU's, for when CPU 0 takes no interrupts; and the hardware's watchdog.
 */
#include "kernel/deadline.h"

#include "kernel/clock.h"
#include "kernel/cpu.h"

#define GRACE_S UINT64_C(5)

static uint64_t allowed_s;
static uint64_t end_tick = NEVER, feed_tick = NEVER;

/* A watchdog that can wait for the whole time needs no interrupt to feed it. */
static void feed(void)
{
    const uint64_t left_s = (end_tick - min(end_tick, clock_ticks())) / clock_hz + 2 * GRACE_S;
    const uint64_t set_s = arch_watchdog_set(allowed_s ? left_s : 0);
    feed_tick = set_s && set_s < left_s ? clock_after((set_s - GRACE_S) * NS_PER_S) : NEVER;
}

void deadline_set(uint64_t seconds)
{
    allowed_s = min(seconds, UINT32_MAX);
    STORE(end_tick, allowed_s ? clock_after(allowed_s * NS_PER_S) : NEVER);
    feed();
}

uint64_t deadline_next_tick(void)
{
    const uint64_t end = LOAD(end_tick);
    if (this_cpu()->index == 0)
        return min(end, feed_tick);
    return end == NEVER ? NEVER : end + GRACE_S * clock_hz;
}

void deadline_tick(void)
{
    const uint64_t due = deadline_next_tick();
    if (due == NEVER || clock_ticks() < due)
        return;
    if (this_cpu()->index != 0)
        arch_power(ABI_REBOOT);
    if (due == end_tick)
        panic("the deadline of %lu s has passed", allowed_s);
    feed();
}
