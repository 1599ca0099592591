/* Tasks. There are two: the monitor, and the job's. */
#pragma once

#include "kernel/cpu.h"
#include "kernel/memory/mappings.h"

struct task {
    struct space space;
    struct abi_spawn spawn; /* its addresses are the monitor's */
    uint64_t heap_start, heap_end;
    uint64_t random_seed;
    uint64_t cpu_ticks, cpu_ticks_told; /* the sum of its threads' CPU time */
    uint64_t origin;                    /* while it runs: clock_ticks() less its own time */

    /* The rest is for the job only. */
    bool exists, privileged, ended;
    bool stop;              /* every CPU is to park at once, even in a call */
    bool asks;              /* every CPU is to park between calls, for an upcall */
    bool parked;            /* it is the monitor's turn */
    struct thread *threads; /* the oldest first */
    uint32_t living;
    uint64_t ticks;    /* its own time, while it is parked */
    uint64_t timeout;  /* in ticks, or NEVER */
    uint64_t deadline; /* the same by clock_ticks(); NEVER unless it is running */
    struct abi_watch watch;
    struct abi_run run; /* what the monitor is told next */
};

extern struct task monitor, job;

#define FOR_EACH_THREAD(name)                                                                      \
    for (struct thread * (name) = job.threads; (name); (name) = (name)->younger)

/* Adds one to a member of struct abi_usage, for a thread and for its job. */
#define COUNT_USAGE(thread, member) ((thread)->usage.member++, job.run.usage.member++)

static inline bool job_has_ended(void)
{
    return LOAD(job.ended);
}

static inline bool job_must_park(void)
{
    return LOAD(job.stop) || LOAD(job.asks);
}

/* The job's thread that this CPU runs, or NULL. */
static inline struct thread *job_thread(const struct cpu *cpu)
{
    return cpu->current && cpu->current->task == &job ? cpu->current : NULL;
}

/* A running task's own time, which leaves out all that it spent parked. */
static inline uint64_t task_ticks(const struct task *task)
{
    const uint64_t now = clock_ticks();
    return now - min(now, task->origin); /* another CPU's clock may be a little behind */
}

/* The job's thread with that ID, or NULL. */
struct thread *thread_find(uint64_t id);

/* Makes the task's space, with its stack. `task->spawn` is set. */
bool task_create(struct task *task);

/* Maps memory that the kernel keeps into a task. Returns the address, or 0. */
uint64_t memory_lend(struct task *task, uint64_t frame, uint64_t size, unsigned flags);
void memory_recall(struct task *task, uint64_t address, uint64_t size);

/* These are safe in any interrupt. */
void job_kick_others(void (*kick)(const struct cpu *cpu));
void threads_stop(void); /* parks the job, so that the monitor can drain */
/* Returns whether this was the first reason to end. */
bool job_end(enum abi_state state, uint32_t code, uint64_t ip);
void job_end_by_fault(const struct fault *fault);
void job_check_deadline(const struct registers *interrupted);
