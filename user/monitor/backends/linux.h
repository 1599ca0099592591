/* The monitor as a process of Linux. Its CPU n is the n-th that the process may run on. */
#pragma once

#include <linux/perf_event.h>

#include "user/monitor/core/backend.h"

/* linux_machine.c */
void linux_describe(struct abi_machine *machine);
bool linux_cpu(uint32_t number, struct abi_cpu *cpu, struct error *err);
/* The first line of a file, or what follows the colon in the first that begins with `key`. Empty if
 * there is none. It lasts until the next call. */
const char *linux_look_up(const char *path, const char *key);
uint64_t linux_now_ns(void);

/* linux_task.c */
bool linux_spawn(struct abi_spawn *spawn, struct error *err);
bool linux_run(struct abi_run *run, struct error *err);
void linux_reap(void);
void linux_name_program(const char *name, const char *path);
int linux_task_id(void);
int linux_task_cpu(void); /* Linux's number for the one that it starts on */
const char *linux_task_name(void);
/* A task stays on its first CPU. One that is counted as a whole may use all of that type. */
void linux_let_spread(void);
bool linux_may_spread_to(uint32_t cpu);

/* linux_counters.c. The first returns a descriptor; or 0, and leaves errno. */
int linux_open_event(struct perf_event_attr *attr, int cpu, struct error *err);
bool linux_counter_start(struct abi_counter *counter, struct error *err);
void linux_counter_stop(uint32_t slot);
bool linux_counter_read(uint32_t slot, uint64_t cpu, struct abi_count *count, struct error *err);
bool linux_software_start(uint32_t id, struct error *err);
bool linux_software_read(uint32_t id, uint64_t *count, struct error *err);
void linux_counters_close(void);

/* linux_samples.c */
bool linux_endpoint_create(struct abi_endpoint *endpoint, uint32_t *id, struct error *err);
void linux_endpoint_destroy(uint32_t id);
bool linux_samples_start(struct abi_counter *counter, struct perf_event_attr attr,
                         struct error *err);
void linux_samples_stop(uint32_t slot);
bool linux_samples_active(void);
bool linux_samples_move(void); /* true if the task must park before the rest */
uint64_t linux_samples_settle(uint32_t slot, uint64_t count); /* its overflows, given its count */
bool linux_mapped(struct backend_mapping *mapping);

/* linux_fault.c: fills in what a signal that has stopped the traced `pid` tells of a fault. */
void linux_note_signal(int pid, struct abi_run *fault);
/* Stops the traced `pid`, and returns its instruction pointer; 0 where tracing is forbidden. */
uint64_t linux_interrupt(int pid);
