/* What every kind of a task's timers is: a time that is due on one of its clocks. */
#pragma once

#include "user/monitor/linux/clocks.h"

struct timer {
    int32_t clock;
    uint64_t due, interval; /* by its clock; `due` is 0 while it is off */
};

/* How many times it has expired and not been taken. */
uint64_t timer_expiries(const struct timer *timer);
uint64_t timer_take(struct timer *timer);

/* Until it next expires, or 0. */
uint64_t timer_left(struct timer timer);

/* In the task's memory, a setting is two times: the interval, then the value. */
int timer_tell(const struct timer *timer, uint64_t address, enum time_unit unit);
int timer_set(struct timer *timer, uint64_t address, uint64_t old_address, enum time_unit unit,
              bool absolute);
