#pragma once

#include <stdint.h>

/* For an Intel CPU, and not under a hypervisor. CPU 0's request is among the machine's facts. */
void clock_ask_top_ratio(uint32_t cpu);
