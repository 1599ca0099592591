/*
 * Which thread runs where, and the one way to wait and to wake. All of this needs the job's lock,
 * or the monitor's turn.
 *
 * With no more threads than CPUs, each has a CPU to itself and no timer interrupts it. Threads that
 * share a CPU take turns of a fixed length.
 */
#pragma once

#include "kernel/syscall.h"

/* What a thread can wait for, beside a futex, whose key is its aligned address. */
enum wait_key {
    WAIT_TIME = 1,
    WAIT_FILES = 3,  /* the bits are abi_node_bit()'s, and the monitor's */
    WAIT_DRAIN = 5,  /* the monitor's next look at the output */
    WAIT_UPCALL = 7, /* the monitor has not yet been told */
    WAIT_REPLY = 9,
};

#define ALL_BITS UINT64_MAX

/* A zeroed thread with the next ID, or NULL. It joins the job by thread_make_ready(). */
struct thread *thread_new(void);
void thread_make_ready(struct thread *thread);
void thread_end(struct thread *thread);
void thread_free(struct thread *thread);

/* Returns CALL_WAITS. `thread->wait.deadline` counts only if the wait `blocks` as Linux's would. */
int64_t thread_wait(struct thread *thread, uint64_t key, uint64_t bits, bool blocks);
uint32_t threads_wake(uint64_t key, uint64_t bits, uint32_t most);
struct thread *thread_first_waiter(uint64_t key);

/* Gives its call this result. */
static inline void thread_answer(struct thread *thread, int64_t result)
{
    context_return(&thread->context, (uint64_t)result);
    thread->calling = false;
    thread->wait = (struct wait){0};
}

/* From the monitor: ends its wait, if any. After an upcall it goes on with the turn that it had. */
void thread_resume(struct thread *thread);

/* Parks the job for an upcall about the thread's call or fault. */
void thread_ask(struct thread *thread);

/* After a change of its affinity: moves it, and any thread that should make way for it. */
void thread_place(struct thread *thread);

/* Wakes this CPU's sleepers, ends a turn that is over, sets the timer, and says who runs. */
struct thread *scheduler_choose(struct cpu *cpu);
void scheduler_reset(void);
