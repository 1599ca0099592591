/* What the monitor is told about the machine. */
#pragma once

#include "kernel/arch.h"

PRINTF(2) void machine_fact(const char *key, const char *pattern, ...);

/* Lends the monitor all that the description points at. */
void machine_show_monitor(void);
const struct abi_machine *machine_description(void);
