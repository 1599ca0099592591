/* The timers that send signals: those of setitimer and timer_create. */
#pragma once

void timers_reset(void);
