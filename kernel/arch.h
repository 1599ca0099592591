/*
 * The seam: what an architecture gives the portable kernel. Its machine.h has the types and the
 * inline parts.
 */
#pragma once

#include "abi.h"
#include "kernel/base.h"
#include "machine.h"

struct cpu;
struct thread;

/* Boot, in this order. */
void arch_console_init(void);
void arch_cpu_init(void);                  /* on every CPU: traps, vector state, identity */
void arch_use_kernel_space(uint64_t root); /* the portable kernel has mapped RAM in it */
void arch_platform_init(void);             /* firmware tables, and the clock's rate */
void arch_interrupts_init(void);           /* on every CPU: its controller and timer */
void arch_start_cpus(void);                /* each ends up in kernel_secondary */
noreturn void arch_power(enum abi_power how);

/* The architecture calls these. */
noreturn void kernel_main(void);
noreturn void kernel_secondary(void);

/* Address spaces */
void arch_space_init(uint64_t root);
void arch_space_load(uint64_t root); /* also forgets every cached translation of the task's */
void arch_code_written(const void *start, size_t size);

/* Interrupts. A kick only wakes its CPU, and makes it call interrupt_finish. */
void arch_timer_set(uint64_t tick); /* one interrupt then or earlier; NEVER for none */
void arch_kick(const struct cpu *cpu);
void arch_kick_hard(const struct cpu *cpu); /* gets through with interrupts off, where it can */

/* Threads */
void arch_context_init(struct context *context, uint64_t ip, uint64_t sp, bool privileged);
void arch_context_fork(struct context *child, uint64_t sp, const uint64_t *tls);
void arch_context_save(struct context *context); /* the state that arch_enter leaves alone */
void arch_context_load(const struct context *context);
void arch_cpu_repair(void); /* after a privileged task */

/* Runs the task until it makes a system call (true) or a trap takes it out (false). */
bool arch_enter(struct context *context);

/* Saves this stack in *save. The first continues a saved stack; the second begins a new one. */
void arch_switch(void **save, void *saved);
void arch_begin(void **save, void *stack_top, void (*function)(void));

/* The Linux calls that only this architecture has; CALL_ASKS for any other. */
int64_t arch_linux_call(uint64_t number, const uint64_t *arg);
uint64_t arch_hwcap(unsigned word); /* 1 for AT_HWCAP, 2 for AT_HWCAP2 */

/* Model-specific registers, with faults caught. */
bool arch_register_read(uint64_t index, uint64_t *value);
bool arch_register_write(uint64_t index, uint64_t value);

void arch_activity(struct abi_activity *now);

/* Measures the ticks by the n-th clock, and names it; NULL past the last. Leaves *hz alone for one
 * that is absent, or that gave clock_hz. */
const char *arch_tick_rate(uint64_t n, uint64_t *hz);

/* This CPU's driver, with cpu->info.pmu filled and the counters quiet; or NULL and why. */
const struct pmu_ops *arch_pmu_probe(struct cpu *cpu, const char **why_not);

/* Reads a counter back in a way that cannot fault, where the PMU may not be there at all. */
bool arch_counter_holds(const struct cpu *cpu, uint64_t slot, uint64_t value);

/* Between these two, a shorter overflow path may keep a counter's and its ring's state itself. */
void arch_shortcut_begin(struct cpu *cpu);
void arch_shortcut_end(struct cpu *cpu);
