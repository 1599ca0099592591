/* Access to model-specific registers. A task's writes are undone, however it ends. */
#pragma once

#include "kernel/cpu.h"

int64_t registers_read(uint64_t index, uint64_t value_address);
int64_t registers_access_on(uint64_t cpu, uint64_t index, uint64_t value_address, uint64_t writes);
int64_t registers_write(uint64_t index, uint64_t value);
void registers_restore(const struct cpu *cpu);
