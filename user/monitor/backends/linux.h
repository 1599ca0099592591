/* The monitor as a process of Linux. Its CPU n is the n-th that the process may run on. */
#pragma once

#include "user/monitor/core/backend.h"

/* linux_machine.c */
void linux_describe(struct abi_machine *machine);
bool linux_cpu(uint32_t number, struct abi_cpu *cpu, struct error *err);

/* linux_task.c */
bool linux_spawn(struct abi_spawn *spawn, struct error *err);
bool linux_run(struct abi_run *run, struct error *err);
void linux_reap(void);

/* linux_fault.c: fills in what a signal that has stopped the traced `pid` tells of a fault. */
void linux_note_signal(int pid, struct abi_run *fault);
/* Stops the traced `pid`, and returns its instruction pointer; 0 where tracing is forbidden. */
uint64_t linux_interrupt(int pid);

uint64_t linux_now_ns(void);
