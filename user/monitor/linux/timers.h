/* A task's timers: those of setitimer and timer_create, which send signals, and timerfd's. */
#pragma once

void timers_reset(void);
