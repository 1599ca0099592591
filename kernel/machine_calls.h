/* The kernel's own calls about the machine. include/abi/calls.h says what each does. */
#pragma once

#include "kernel/arch.h"

int64_t tell_why(uint64_t address, uint64_t size);
int64_t describe_cpu(uint64_t index, uint64_t address);
int64_t describe_machine(uint64_t address);
int64_t ping(uint64_t index, uint64_t count);
int64_t tell_activity(uint64_t address);
int64_t read_console(uint64_t address, uint64_t size);
int64_t measure_ticks(uint64_t clock, uint64_t name_address);
int64_t map_physical(uint64_t address, uint64_t size);
int64_t draw(uint64_t address);
int64_t save(uint64_t address);
int64_t set_deadline(uint64_t seconds);
int64_t set_power(enum abi_power how);
