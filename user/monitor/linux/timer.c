#include "user/monitor/linux/timer.h"

#include <sys/param.h>
#include <time.h>

#include "abi.h"

/* The clock of a thread that has ended stands at 0. */
static uint64_t now_of(const struct timer *timer)
{
    uint64_t ns;
    return clock_read(timer->clock, &ns) ? ns : 0;
}

uint64_t timer_expiries(const struct timer *timer)
{
    const uint64_t now = timer->due ? now_of(timer) : 0;
    if (!timer->due || now < timer->due)
        return 0;
    return 1 + (timer->interval ? (now - timer->due) / timer->interval : 0);
}

uint64_t timer_take(struct timer *timer)
{
    const uint64_t count = timer_expiries(timer);
    if (count)
        timer->due = timer->interval ? time_add(timer->due, count * timer->interval) : 0;
    return count;
}

uint64_t timer_left(struct timer timer)
{
    timer_take(&timer);
    return timer.due ? timer.due - now_of(&timer) : 0;
}

int timer_tell(const struct timer *timer, uint64_t address, enum time_unit unit)
{
    const uint64_t left = timer_left(*timer);
    return time_write(address, unit, timer->interval)
               ?: time_write(address + sizeof(struct timespec), unit, left ? MAX(left, unit) : 0);
}

int timer_set(struct timer *timer, uint64_t address, uint64_t old_address, enum time_unit unit,
              bool absolute)
{
    uint64_t interval, value;
    const int status = time_read(address, unit, &interval)
                           ?: time_read(address + sizeof(struct timespec), unit, &value)
                           ?: old_address ? timer_tell(timer, old_address, unit)
                                          : 0;
    if (status == 0) {
        timer->due = value && !absolute ? time_add(now_of(timer), value) : value;
        timer->interval = interval;
    }
    return status;
}
