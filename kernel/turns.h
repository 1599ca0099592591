/*
 * What each CPU does: it runs the job's threads, and parks for the monitor's turns.
 *
 * The monitor runs on CPU 0, and only while every CPU is parked. System calls run with interrupts
 * on, under the job's one lock.
 */
#pragma once

#include "kernel/thread.h"

/* Turns this CPU to running the job's threads. On CPU 0 that returns once it is set up. */
void worker_start(void);

/* From the monitor: lets the job run, until `until` at the latest by its own time. Returns whether
 * it parked to be drained; if not, no CPU is in the middle of a call. */
bool job_take_turn(uint64_t until);
bool job_is_in_call(void);

/* A hook, which calls.c answers: serves the call that the thread has made. */
void hook_call(struct thread *thread);
